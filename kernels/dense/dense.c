#include "kernels/dense/dense.h"

#include <stdio.h>

extern const char dense_multiply_cl[], dense_update_cl[], dense_solve_cl[];

enum { ROWS_SIDE_BY_SIDE = OCL_NARROWEST_GROUP, LARGEST_STEP = OCL_NARROWEST_GROUP };
enum { SMALL_SHARE = 4, LARGE_SHARE = 8, DEPTH = 8 };

// Neighbouring work-items take neighbouring entries in memory, whichever way those run.
ocl_status ocl_dense_multiply(ocl_dense a, bool conjugates, const ocl_product *product) {
  static const ocl_kernel kernel = {.source = dense_multiply_cl, .name = "multiply"};
  const size_t group = (size_t)ocl.can.group;
  const size_t rows_a_group = a.row_step == 1 ? ocl_min(ROWS_SIDE_BY_SIDE, group) : 1;
  return OCL_LAUNCH_GROUPS(kernel, ocl_ceil_div(a.rows, rows_a_group), ocl_int(a.rows),
                           ocl_int(a.columns), ocl_int(rows_a_group), ocl_int(conjugates),
                           OCL_DENSE(a), OCL_PRODUCT(product));
}

typedef struct {
  size_t group, tile;
  char defines[128];
} update_shape;

// A group is a square of at most `most` work-items, each with a square share of the entries. Large
// shares need fewer loads, but fill the device only with a large matrix. Tensor cores need a full
// group, and do better with a deeper slab.
static update_shape shape_of_update(ocl_dense c, size_t most) {
  const bool has_tensor_cores = ocl.can.tensor_cores && most == (size_t)ocl.can.group;
  const size_t side = (size_t)1 << (ocl_bits_for(most) - 1) / 2;
  const size_t large_tile = side * LARGE_SHARE;
  const size_t large_tiles = (c.rows / large_tile) * (c.columns / large_tile);
  const bool is_large = ocl.can.gpu_shaped && !has_tensor_cores &&
                        ocl.scalar_bytes <= sizeof(cl_double) &&
                        large_tiles >= 2 * (size_t)ocl.device.compute_units &&
                        4 * DEPTH * (large_tile + 4) * ocl.scalar_bytes <= ocl.can.local_memory;
  const size_t share = is_large ? LARGE_SHARE : SMALL_SHARE;
  update_shape shape = {.group = side * side, .tile = side * share};
  (void)snprintf(shape.defines, sizeof shape.defines,
                 "#define SIDE %zu\n#define SHARE %zu\n#define DEPTH %d\n#define TENSOR_CORES %d\n",
                 side, share, has_tensor_cores ? 2 * DEPTH : DEPTH, has_tensor_cores);
  return shape;
}

ocl_status ocl_dense_subtract_product(ocl_dense a, ocl_dense b, ocl_dense c) {
  if (!a.columns || !c.rows || !c.columns) return OCL_OK;
  update_shape shape;
  ocl_kernel kernel = {
      .source = dense_update_cl, .name = "subtract_product", .defines = shape.defines};
  size_t group = (size_t)ocl.can.group;
  do {
    shape = shape_of_update(c, group);
    kernel.group = (int)shape.group;
    OCL_TRY(ocl_allowed_group(&kernel, &group));
  } while (group < shape.group);
  const size_t tiles = ocl_ceil_div(c.rows, shape.tile) * ocl_ceil_div(c.columns, shape.tile);
  return OCL_LAUNCH_GROUPS(kernel, tiles, ocl_int(c.rows), ocl_int(c.columns), ocl_int(a.columns),
                           OCL_DENSE(a), OCL_DENSE(b), OCL_DENSE(c));
}

size_t ocl_dense_step(void) {
  size_t step = ocl_min(LARGEST_STEP, (size_t)ocl.can.group);
  while (step > 1 && 2 * step * step * ocl.scalar_bytes > ocl.can.local_memory) step /= 2;
  return step;
}

ocl_status ocl_dense_solve_lower(ocl_dense l, bool has_unit_diagonal, ocl_dense b) {
  const size_t step = ocl_dense_step();
  char defines[48];
  (void)snprintf(defines, sizeof defines, "#define STEP %zu\n", step);
  const ocl_kernel kernel = {.source = dense_solve_cl, .name = "solve_lower", .defines = defines};
  for (size_t k = 0; k < l.rows; k += step) {
    const size_t n = ocl_min(step, l.rows - k), below = l.rows - k - n;
    const ocl_dense corner = ocl_dense_part(l, k, n, k, n),
                    solved = ocl_dense_part(b, k, n, 0, b.columns);
    OCL_TRY(OCL_LAUNCH(kernel, b.columns * step, ocl_int(n), ocl_int(b.columns),
                       ocl_int(has_unit_diagonal), OCL_DENSE(corner), OCL_DENSE(solved)));
    OCL_TRY(ocl_dense_subtract_product(ocl_dense_part(l, k + n, below, k, n), solved,
                                       ocl_dense_part(b, k + n, below, 0, b.columns)));
  }
  return OCL_OK;
}
