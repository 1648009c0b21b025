// A square matrix as the sum of its lower triangle, its diagonal and its upper triangle.
#ifndef OCL_SPLIT_H
#define OCL_SPLIT_H

#include "kernels/factor/blocks.h"

typedef enum { OCL_LOWER, OCL_UPPER, OCL_DIAGONAL } ocl_part; // as in factor_arguments.cl

typedef struct {
  const ocl_csr *csr;
  ocl_buffer bounds;
  size_t longest_row;
  bool is_regular; // its rows are sorted, and its diagonal has no gap
} ocl_split;

// Acquires the bounds of the three parts in each row, and waits to learn whether the pattern is
// regular. The diagonal is made of the blocks, if there are any. The split borrows `csr` from then
// on.
ocl_status ocl_split_create(const ocl_csr *csr, const ocl_blocks *blocks, ocl_split *split);

// Releases the bounds, but not the matrix.
static inline void ocl_split_release(ocl_split *split) {
  ocl_buffer_release(&split->bounds);
}

// Queues y = addend + factor (part x), with `values` in place of the matrix's own. The addend may
// be absent or y itself.
ocl_status ocl_split_multiply(const ocl_split *split, ocl_part part, ocl_buffer values,
                              double factor, ocl_span x, ocl_span addend, ocl_span y);

// The arguments that a kernel declares with SPLIT.
#define OCL_SPLIT(split, part) OCL_PATTERN((split)->csr), ocl_mem((split)->bounds), ocl_int(part)

#endif
