#include "kernels/dense/dense.h"

#include <stdio.h>

extern const char dense_multiply_cl[], dense_update_cl[], dense_solve_cl[];

enum { ROWS_SIDE_BY_SIDE = 32, LARGEST_STEP = 32, SMALL_SHARE = 4, LARGE_SHARE = 8, DEPTH = 8 };

// Neighbouring work-items take neighbouring entries in memory, whichever way those run.
ocl_status ocl_dense_multiply(ocl_dense a, bool conjugates, const ocl_product *product) {
  static const ocl_kernel kernel = {.source = dense_multiply_cl, .name = "multiply"};
  const size_t group = (size_t)ocl.can.group;
  const size_t rows_a_group = a.row_step == 1 ? ocl_min(ROWS_SIDE_BY_SIDE, group) : 1;
  return OCL_LAUNCH(kernel, ocl_ceil_div(a.rows, rows_a_group) * group, ocl_int(a.rows),
                    ocl_int(a.columns), ocl_int(rows_a_group), ocl_int(conjugates), OCL_DENSE(a),
                    OCL_PRODUCT(product));
}

// A group is a square of work-items, each with a square share of the entries. Large shares need
// fewer loads, but fill the device only with a large matrix. Tensor cores do better with a deeper
// slab.
ocl_status ocl_dense_subtract_product(ocl_dense a, ocl_dense b, ocl_dense c) {
  const size_t side = (size_t)1 << (ocl_bits_for((uint64_t)ocl.can.group) - 1) / 2;
  const size_t large_tile = side * LARGE_SHARE;
  const size_t large_tiles = (c.rows / large_tile) * (c.columns / large_tile);
  const bool is_large = ocl.can.gpu_shaped && !ocl.can.tensor_cores &&
                        ocl.scalar_bytes <= sizeof(cl_double) &&
                        large_tiles >= 2 * (size_t)ocl.device.compute_units &&
                        4 * DEPTH * (large_tile + 4) * ocl.scalar_bytes <= ocl.can.local_memory;
  const size_t share = is_large ? LARGE_SHARE : SMALL_SHARE, tile = side * share;
  char defines[128];
  (void)snprintf(defines, sizeof defines,
                 "#define SIDE %zu\n#define SHARE %zu\n#define DEPTH %d\n#define TENSOR_CORES %d\n",
                 side, share, ocl.can.tensor_cores ? 2 * DEPTH : DEPTH, ocl.can.tensor_cores);
  const ocl_kernel kernel = {.source = dense_update_cl,
                             .name = "subtract_product",
                             .defines = defines,
                             .group = (int)(side * side)};
  const size_t tiles = a.columns ? ocl_ceil_div(c.rows, tile) * ocl_ceil_div(c.columns, tile) : 0;
  return OCL_LAUNCH(kernel, tiles * side * side, ocl_int(c.rows), ocl_int(c.columns),
                    ocl_int(a.columns), OCL_DENSE(a), OCL_DENSE(b), OCL_DENSE(c));
}

size_t ocl_dense_step(void) {
  size_t step = ocl_min(LARGEST_STEP, (size_t)ocl.can.group);
  while (step > 1 && 2 * step * step * ocl.scalar_bytes > ocl.can.local_memory) step /= 2;
  return step;
}

ocl_status ocl_dense_solve_lower(ocl_dense l, bool has_unit_diagonal, ocl_dense b) {
  const size_t step = ocl_dense_step(), group = (size_t)ocl.can.group;
  char defines[48];
  (void)snprintf(defines, sizeof defines, "#define STEP %zu\n", step);
  const ocl_kernel kernel = {.source = dense_solve_cl, .name = "solve_lower", .defines = defines};
  for (size_t k = 0; k < l.rows; k += step) {
    const size_t n = ocl_min(step, l.rows - k), below = l.rows - k - n;
    const ocl_dense corner = ocl_dense_part(l, k, n, k, n),
                    solved = ocl_dense_part(b, k, n, 0, b.columns);
    OCL_TRY(OCL_LAUNCH(kernel, ocl_ceil_div(b.columns, group / step) * group, ocl_int(n),
                       ocl_int(b.columns), ocl_int(has_unit_diagonal), OCL_DENSE(corner),
                       OCL_DENSE(solved)));
    OCL_TRY(ocl_dense_subtract_product(ocl_dense_part(l, k + n, below, k, n), solved,
                                       ocl_dense_part(b, k + n, below, 0, b.columns)));
  }
  return OCL_OK;
}
