// Projections, active sets and steps for real vectors that lie between bounds.
#ifndef OCL_BOUNDS_H
#define OCL_BOUNDS_H

#include "kernels/runtime/array.h"
#include "kernels/vector/bounds_table.h"

enum {
  OCL_BOUNDED_X,
  OCL_BOUNDED_LOWER,
  OCL_BOUNDED_UPPER,
  OCL_BOUNDED_G,
  OCL_BOUNDED_W,
  OCL_BOUNDED_VECTORS
};

// A formula with its operands, which it only reads.
typedef struct {
  ocl_bounds_formula formula;
  ocl_vector vectors[OCL_BOUNDED_VECTORS]; // of one length; all but x may be absent
  double tolerance;                        // within which x counts as at a bound
  double least_gradient;                   // that presses x against its lower bound
  double largest;                          // a bound of this magnitude is no bound
} ocl_bounded;

// Queues results[i] = the formula at i. `results` may be one of the operands.
ocl_status ocl_bounded_evaluate(const ocl_bounded *job, ocl_vector results);

// Lists the places where the formula is not zero, in order. Acquires `list`, and waits for `count`.
ocl_status ocl_bounded_select(const ocl_bounded *job, ocl_buffer *list, size_t *count);

// Adds up the formula over all places, in the order of tiles.h, and waits for the sum.
ocl_status ocl_bounded_sum(const ocl_bounded *job, double *sum);

#endif
