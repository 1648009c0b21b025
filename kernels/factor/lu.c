#include "kernels/factor/lu.h"

#include "kernels/runtime/transfer.h"
#include "kernels/sparse/transpose.h"

extern const char lu_cl[];

enum { LANES = 32, SHORT_ROW = 12 };

static const ocl_blocks no_blocks;

ocl_status ocl_lu_analyse(ocl_lu *lu, size_t longest_row) {
  OCL_TRY(ocl_buffer_acquire(lu->csr.rows * ocl.scalar_bytes, &lu->reciprocals));
  OCL_TRY(ocl_buffer_acquire(2 * lu->csr.rows * ocl.scalar_bytes, &lu->between));
  return ocl_triangles_create(&lu->csr, &no_blocks, longest_row, &lu->triangles);
}

void ocl_lu_release(ocl_lu *lu) {
  ocl_buffer *buffers[] = {&lu->row_order, &lu->column_order, &lu->reciprocals, &lu->between,
                           &lu->transposed.source};
  for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) ocl_buffer_release(buffers[i]);
  ocl_csr_release(&lu->csr);
  ocl_blocks_release(&lu->blocks);
  ocl_triangles_release(&lu->triangles);
  ocl_csr_release(&lu->transposed.csr);
  ocl_triangles_release(&lu->transposed.triangles);
  *lu = (ocl_lu){0};
}

static ocl_status load(const ocl_lu *lu, const ocl_csr *matrix, double shift) {
  static const ocl_kernel kernel = {
      .source = lu_cl, .name = "load_entries", .defines = "#define LANES 1\n"};
  OCL_SCRATCH(scaled);
  if (lu->blocks.count) OCL_TRY(ocl_blocks_scale(&lu->blocks, matrix, &scaled));
  return OCL_LAUNCH(kernel, lu->csr.entries, OCL_PATTERN(&lu->csr), ocl_int(lu->csr.entries),
                    ocl_mem(lu->csr.value), ocl_mem(matrix->row_start), ocl_mem(matrix->column),
                    ocl_mem(scaled.mem ? scaled : matrix->value), ocl_mem(lu->row_order),
                    ocl_mem(lu->column_order), ocl_int(lu->is_symmetric),
                    ocl_value((ocl_scalar){shift, 0}));
}

// Each level takes a launch. If the rows are long, each gets a group of its own.
static ocl_status eliminate(const ocl_lu *lu, ocl_pivoting pivoting, ocl_buffer is_bad) {
  const ocl_triangle *lower = &lu->triangles.of[OCL_LOWER];
  const bool shares_rows = ocl.can.gpu_shaped && lu->csr.entries > SHORT_ROW * lu->csr.rows;
  const size_t lanes = shares_rows ? ocl_min(LANES, (size_t)ocl.can.group) : 1;
  const ocl_kernel kernel = {.source = lu_cl,
                             .name = "factor_rows",
                             .defines = shares_rows ? "#define LANES GROUP\n" : "#define LANES 1\n",
                             .group = shares_rows ? (int)lanes : ocl.can.tile_group};
  for (size_t level = 0; level < lower->level_count; level++) {
    const size_t begin = lower->level_start[level], end = lower->level_start[level + 1];
    OCL_TRY(OCL_LAUNCH(kernel, ocl.can.gpu_shaped ? (end - begin) * lanes : 1,
                       OCL_SPLIT(&lu->triangles.split, OCL_LOWER), ocl_mem(lu->csr.value),
                       ocl_mem(lu->reciprocals), ocl_mem(lower->row), ocl_int(begin), ocl_int(end),
                       ocl_int(lu->is_symmetric), ocl_int(pivoting.test),
                       ocl_value((ocl_scalar){pivoting.zero, 0}),
                       ocl_value((ocl_scalar){pivoting.mend, 0}), ocl_mem(is_bad)));
  }
  return OCL_OK;
}

ocl_status ocl_lu_factor(ocl_lu *lu, const ocl_csr *matrix, ocl_pivoting pivoting, bool *is_good) {
  bool is_singular = false;
  size_t is_bad = 0;
  OCL_SCRATCH(flag);
  *is_good = lu->transposed.has_values = false;
  if (lu->blocks.count) OCL_TRY(ocl_blocks_invert(&lu->blocks, matrix, &is_singular));
  if (is_singular) return OCL_OK;
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &flag));
  OCL_TRY(load(lu, matrix, pivoting.shift));
  OCL_TRY(eliminate(lu, pivoting, flag));
  OCL_TRY(ocl_read_index(flag, 0, &is_bad));
  if (!is_bad) OCL_TRY(ocl_triangles_set_values(&lu->triangles, lu->csr.value));
  *is_good = !is_bad;
  return OCL_OK;
}

// The transposed triangles have as many levels as the others, so they are usable too.
static ocl_status update_transposed(ocl_lu *lu) {
  ocl_csr *transpose = &lu->transposed.csr;
  if (lu->transposed.has_values) return OCL_OK;
  if (!lu->transposed.triangles.is_usable) {
    OCL_TRY(ocl_transpose_pattern(&lu->csr, transpose, &lu->transposed.source));
    OCL_TRY(ocl_triangles_create(transpose, &no_blocks, SIZE_MAX, &lu->transposed.triangles));
  }
  OCL_TRY(ocl_transpose_values(&lu->csr, lu->transposed.source, false, transpose));
  OCL_TRY(ocl_triangles_set_values(&lu->transposed.triangles, transpose->value));
  lu->transposed.has_values = true;
  return OCL_OK;
}

static ocl_status solve(const ocl_lu *lu, bool transposes, ocl_span b, ocl_span x) {
  const ocl_triangles *triangles = transposes ? &lu->transposed.triangles : &lu->triangles;
  const ocl_span between = {.buffer = lu->between, .offset = 0},
                 scaled = {.buffer = lu->between, .offset = lu->csr.rows};
  const bool scales_b = lu->blocks.count && !transposes, scales_x = lu->blocks.count && transposes;
  ocl_sweep forward = {.b = scales_b ? scaled : b, .x = between};
  ocl_sweep backward = {.b = between, .x = scales_x ? scaled : x};
  forward.b_order = transposes ? lu->column_order : lu->row_order;
  backward.x_order = transposes ? lu->row_order : lu->column_order;
  (transposes ? &forward : &backward)->scale = lu->reciprocals;
  if (scales_b) OCL_TRY(ocl_blocks_apply(&lu->blocks, false, b, scaled));
  OCL_TRY(ocl_triangle_solve(&triangles->of[OCL_LOWER], &forward));
  OCL_TRY(ocl_triangle_solve(&triangles->of[OCL_UPPER], &backward));
  return scales_x ? ocl_blocks_apply(&lu->blocks, true, scaled, x) : OCL_OK;
}

ocl_status ocl_lu_solve(ocl_lu *lu, bool transposes, ocl_vector b, ocl_vector x) {
  ocl_span from, to;
  transposes = transposes && !lu->is_symmetric;
  if (transposes) OCL_TRY(update_transposed(lu));
  OCL_TRY(ocl_device_open(b, OCL_READ, &from));
  OCL_TRY(ocl_device_open(x, OCL_WRITE, &to));
  OCL_TRY(solve(lu, transposes, from, to));
  return ocl_device_close(x, OCL_WRITE);
}
