// One vector operation, as data. A list of steps over vectors of one length makes one kernel, in
// which a work-item takes its entries through every step before the next tile.
#ifndef OCL_STEP_H
#define OCL_STEP_H

#include "kernels/runtime/array.h"

enum { OCL_MAX_STEPS = 16, OCL_OPERANDS = 3, OCL_PRODUCT_ARRAYS = 3 };

// One launch of a multiple dot product or update takes this many vectors, which covers a cycle of
// GMRES(30).
enum { OCL_MULTI_VECTORS = 32 };

typedef enum {
  OCL_STEP_UPDATE,     // a row of the element-wise table, on w, x and y
  OCL_STEP_MULTI_AXPY, // w += a sum over `many`
  OCL_STEP_PRODUCT,    // w = A `gathered` + x; only as a list's first step
  OCL_STEP_REDUCTION   // a row of the table of reductions, on x and y; only at a list's end
} ocl_step_kind;

enum { OCL_W, OCL_X, OCL_Y };

// The vectors and factors of a multiple update. Their number is an argument, so one kernel serves
// any.
typedef struct {
  size_t count;
  ocl_span spans[OCL_MULTI_VECTORS];
  ocl_scalar factors[OCL_MULTI_VECTORS];
} ocl_many;

typedef struct ocl_step ocl_step;

// A matrix whose layout can multiply tile by tile.
typedef struct {
  const char *source;                           // of multiply_tile(); see fused.cl
  ocl_status (*launch_alone)(const ocl_step *); // the layout's own kernel, with the same bits
  ocl_buffer arrays[OCL_PRODUCT_ARRAYS];
  ocl_span gathered;
} ocl_tiled_product;

struct ocl_step {
  ocl_step_kind kind;
  int row;
  const char *caller; // static, for messages
  size_t length;
  ocl_access access[OCL_OPERANDS];
  ocl_span operands[OCL_OPERANDS];
  int scalar_count;
  ocl_scalar scalars[OCL_OPERANDS];
  const ocl_many *many;
  const ocl_tiled_product *product;
};

// Returns whether two spans start at the same entry of the same buffer.
static inline bool ocl_same_span(ocl_span a, ocl_span b) {
  return a.buffer.mem == b.buffer.mem && a.offset == b.offset;
}

#endif
