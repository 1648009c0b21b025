// Gauss-Jordan elimination, from one buffer to another and back.
#include "kernels/dense/dense_inverse.h"

extern const char dense_inverse_cl[];

enum { PIVOTS = 8 }; // in one launch

OCL_KERNEL(dense_inverse_cl, make_dense);
OCL_KERNEL(dense_inverse_cl, eliminate);

static ocl_status expand(const ocl_csr *csr, ocl_buffer dense, ocl_buffer *diagonal) {
  OCL_TRY(ocl_buffer_acquire(csr->rows * ocl.scalar_bytes, diagonal));
  return OCL_LAUNCH(make_dense, csr->rows * csr->rows, OCL_PATTERN(csr), ocl_mem(csr->value),
                    ocl_mem(dense), ocl_mem(*diagonal));
}

ocl_status ocl_dense_expand(const ocl_csr *csr, ocl_buffer *dense) {
  OCL_SCRATCH(diagonal);
  OCL_TRY(ocl_buffer_acquire(csr->rows * csr->rows * ocl.scalar_bytes, dense));
  return expand(csr, *dense, &diagonal);
}

ocl_status ocl_dense_invert(const ocl_csr *csr, ocl_buffer *inverse) {
  const size_t n = csr->rows;
  OCL_SCRATCH(other);
  OCL_SCRATCH(diagonal);
  OCL_TRY(ocl_buffer_acquire(n * n * ocl.scalar_bytes, inverse));
  OCL_TRY(ocl_buffer_acquire(n * n * ocl.scalar_bytes, &other));
  const ocl_buffer sides[] = {*inverse, other};
  const size_t tiles = ocl_ceil_div(n, PIVOTS);
  OCL_TRY(expand(csr, sides[tiles % 2], &diagonal));
  for (size_t k = 0; k < tiles; k++)
    OCL_TRY(OCL_LAUNCH_GROUPS(eliminate, tiles * tiles, ocl_int(n), ocl_int(k * PIVOTS),
                              ocl_mem(diagonal), ocl_mem(sides[(tiles - k) % 2]),
                              ocl_mem(sides[(tiles - k + 1) % 2])));
  return OCL_OK;
}
