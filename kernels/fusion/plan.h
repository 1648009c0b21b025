// A plan describes the one kernel that carries out a list of steps: the vectors that it loads and
// stores, and the results that it returns.
#ifndef OCL_PLAN_H
#define OCL_PLAN_H

#include "kernels/fusion/step.h"

enum { OCL_MAX_VECTORS = 12, OCL_MAX_RESULTS = 8, OCL_NO_VECTOR = UINT8_MAX };

// All that the kernel's source depends on. It has no padding, and so compares as bytes.
typedef struct {
  uint8_t kind, row, scalar_count, vectors[OCL_OPERANDS];
} ocl_step_form;

typedef struct {
  const char *product_source;
  uint64_t loaded, stored; // a bit for each vector
  uint32_t count, vector_count;
  ocl_step_form steps[OCL_MAX_STEPS];
} ocl_signature;

typedef struct {
  ocl_signature signature;
  const ocl_step *steps;
  ocl_span vectors[OCL_MAX_STEPS * OCL_OPERANDS]; // the distinct operands
  size_t results;
  uint32_t maxima; // a bit for each result that is no sum
} ocl_plan;

// Makes the plan for `count` steps. The plan borrows `steps`.
void ocl_make_plan(const ocl_step steps[], int count, ocl_plan *plan);

// Returns whether the last of `count` steps may share a kernel with those before it. The earlier
// steps must already be able to share one.
bool ocl_last_step_joins(const ocl_step steps[], int count);

#endif
