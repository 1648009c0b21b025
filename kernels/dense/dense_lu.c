// Narrow panels are factored with pivoting. The matrix to their right is updated once for each wide
// block of panels, since a deeper product is a faster one.
#include "kernels/dense/dense_lu.h"

#include "kernels/runtime/alarm.h"
#include "kernels/runtime/transfer.h"

#include <stdio.h>

extern const char dense_panel_cl[], dense_rows_cl[];

enum {
  PANEL_GROUP = 128,
  BLOCK = 256,
  LARGE_REST = 2048,   // a smaller one is updated after each panel
  RESIDENT_GROUPS = 2, // for each compute unit, at the least
  HEADER = 2           // as in dense_panel.cl
};

typedef struct {
  ocl_dense a;
  size_t width, group; // of a panel, and of its groups
  ocl_buffer order, positions, offers, moves, is_singular, alarm;
  char defines[48];
} factoring;

static size_t offer_bytes(const factoring *f, size_t rows) {
  return f->width * ocl_ceil_div(rows, f->group) * (f->width + HEADER) * ocl.scalar_bytes;
}

static ocl_kernel panel_kernel(const factoring *f) {
  return (ocl_kernel){.source = dense_panel_cl,
                      .name = "factor_panel",
                      .defines = f->defines,
                      .group = (int)f->group};
}

// A panel takes one launch if its groups can wait for each other, and else one for each column.
static ocl_status factor_panel(const factoring *f, size_t k, size_t width) {
  const ocl_kernel kernel = panel_kernel(f);
  const ocl_dense panel = ocl_dense_part(f->a, k, f->a.rows - k, k, width);
  const size_t groups = ocl_ceil_div(panel.rows, f->group);
  const bool waits =
      groups > 1 && f->alarm.mem && groups <= RESIDENT_GROUPS * (size_t)ocl.device.compute_units;
  const size_t steps = waits || groups == 1 ? width + 1 : 1;
  const cl_uint unwritten = CL_UINT_MAX;
  if (waits)
    OCL_TRY(ocl_buffer_fill(f->offers, &unwritten, sizeof unwritten,
                            offer_bytes(f, panel.rows) / sizeof unwritten));
  for (size_t step = 0; step <= width; step += steps)
    OCL_TRY(OCL_LAUNCH_GROUPS(kernel, groups, ocl_int(panel.rows), ocl_int(width), OCL_DENSE(panel),
                              ocl_int(step), ocl_int(step + steps), ocl_mem(f->positions),
                              ocl_mem(f->offers), ocl_mem(f->moves), ocl_mem(f->is_singular),
                              OCL_WAITING(f->alarm)));
  return OCL_OK;
}

static ocl_kernel rows_kernel(const char *name) {
  return (ocl_kernel){.source = dense_rows_cl, .name = name};
}

// Carries out a panel's exchanges of rows, in every column of the matrix and in `order`.
static ocl_status move_rows(const factoring *f, size_t k, size_t width) {
  const ocl_kernel kernel = rows_kernel("move_rows");
  const size_t lanes = 2 * f->width;
  return OCL_LAUNCH(kernel, (f->a.columns + 1) * lanes, ocl_int(f->a.columns), OCL_DENSE(f->a),
                    ocl_int(k), ocl_int(lanes), ocl_int(2 * width), ocl_mem(f->moves),
                    ocl_mem(f->order));
}

// Applies elimination steps [k, k_end) to rows [row, row_end) and columns [column, column_end).
static ocl_status update(ocl_dense a, size_t row, size_t row_end, size_t column, size_t column_end,
                         size_t k, size_t k_end) {
  return ocl_dense_subtract_product(
      ocl_dense_part(a, row, row_end - row, k, k_end - k),
      ocl_dense_part(a, k, k_end - k, column, column_end - column),
      ocl_dense_part(a, row, row_end - row, column, column_end - column));
}

// To the right of the block, a row is brought up to date only when it becomes a pivot row.
static ocl_status factor_block(const factoring *f, size_t begin, size_t end) {
  const size_t n = f->a.rows;
  for (size_t k = begin; k < end; k += f->width) {
    const size_t next = ocl_min(k + f->width, end), width = next - k;
    OCL_TRY(factor_panel(f, k, width));
    OCL_TRY(move_rows(f, k, width));
    OCL_TRY(update(f->a, k, next, end, n, begin, k));
    OCL_TRY(ocl_dense_solve_lower(ocl_dense_part(f->a, k, width, k, width), true,
                                  ocl_dense_part(f->a, k, width, next, n - next)));
    OCL_TRY(update(f->a, next, n, next, end, k, next));
  }
  return update(f->a, end, n, end, n, begin, end);
}

static size_t full_panel_group(void) {
  return ocl_min(PANEL_GROUP, (size_t)ocl.can.group);
}

// The work-items that move a column, two for each of a panel's pivots, must lie in one group.
static ocl_status choose_shape(factoring *f) {
  const ocl_kernel mover = rows_kernel("move_rows");
  size_t movers, group = full_panel_group();
  OCL_TRY(ocl_actual_group(&mover, &movers));
  do {
    f->group = group;
    f->width = ocl_min(ocl_dense_step(), movers / 2);
    while (f->width > 1 && (f->width + 5) * f->group * ocl.scalar_bytes > ocl.can.local_memory)
      f->width /= 2;
    (void)snprintf(f->defines, sizeof f->defines, "#define WIDTH %zu\n", f->width);
    const ocl_kernel kernel = panel_kernel(f);
    OCL_TRY(ocl_allowed_group(&kernel, &group));
  } while (group < f->group);
  return OCL_OK;
}

static ocl_status factor(factoring *f, size_t *zero_pivots) {
  const ocl_kernel number_rows = rows_kernel("number_rows");
  const size_t n = f->a.rows;
  OCL_SCRATCH(positions);
  OCL_SCRATCH(offers);
  OCL_SCRATCH(moves);
  OCL_SCRATCH(is_singular);
  OCL_TRY(ocl_buffer_acquire(n * sizeof(cl_uint), &positions));
  OCL_TRY(ocl_buffer_acquire(offer_bytes(f, n), &offers));
  OCL_TRY(ocl_buffer_acquire(2 * f->width * sizeof(cl_uint2), &moves));
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &is_singular));
  f->positions = positions, f->offers = offers, f->moves = moves, f->is_singular = is_singular;
  OCL_TRY(OCL_LAUNCH(number_rows, n, ocl_int(n), ocl_mem(f->order)));
  size_t begin = 0;
  for (; n - begin > LARGE_REST; begin += BLOCK) OCL_TRY(factor_block(f, begin, begin + BLOCK));
  OCL_TRY(factor_block(f, begin, n));
  return ocl_read_index(is_singular, 0, zero_pivots);
}

ocl_status ocl_dense_lu_factor(ocl_dense_lu *lu, ocl_buffer matrix, size_t n, bool *is_singular) {
  size_t zero_pivots = 0;
  if (ocl.can.group < 2)
    return OCL_FAIL(OCL_ERROR_LIMIT, "dense LU needs work-groups of at least 2, which %s lacks",
                    ocl.device.name);
  lu->n = n;
  OCL_TRY(ocl_buffer_acquire(n * n * ocl.scalar_bytes, &lu->factors));
  OCL_TRY(ocl_buffer_acquire(n * sizeof(cl_uint), &lu->order));
  OCL_TRY(ocl_buffer_copy(matrix, lu->factors, 0, n * n * ocl.scalar_bytes));
  factoring f = {.a = ocl_dense_by_columns(lu->factors, 0, n, n), .order = lu->order};
  OCL_TRY(choose_shape(&f));
  // A compute unit may have no room for a second group of a kernel that the driver has limited.
  if (ocl.can.patience && f.group == full_panel_group()) OCL_TRY(ocl_alarm_get(&f.alarm));
  OCL_TRY(factor(&f, &zero_pivots));
  *is_singular = zero_pivots;
  return OCL_OK;
}

void ocl_dense_lu_release(ocl_dense_lu *lu) {
  ocl_buffer_release(&lu->factors);
  ocl_buffer_release(&lu->order);
  lu->n = 0;
}

static ocl_status copy_rows(ocl_dense from, ocl_buffer from_order, ocl_dense to,
                            ocl_buffer to_order) {
  const ocl_kernel kernel = rows_kernel("copy_rows");
  return OCL_LAUNCH(kernel, to.rows * to.columns, ocl_int(to.rows), ocl_int(to.columns),
                    OCL_DENSE(from), ocl_mem(from_order), OCL_DENSE(to), ocl_mem(to_order));
}

// An upper triangle is a lower one with its rows and columns in reverse.
ocl_status ocl_dense_lu_solve(const ocl_dense_lu *lu, bool transposes, ocl_dense b, ocl_dense x) {
  const ocl_buffer in_order = {0};
  OCL_SCRATCH(scratch);
  if (lu->n == 0 || b.columns == 0) return OCL_OK;
  OCL_TRY(ocl_buffer_acquire(lu->n * b.columns * ocl.scalar_bytes, &scratch));
  const ocl_dense stored = ocl_dense_by_columns(lu->factors, 0, lu->n, lu->n);
  const ocl_dense a = transposes ? ocl_dense_transposed(stored) : stored;
  const ocl_dense reversed =
      ocl_dense_transposed(ocl_dense_upside_down(ocl_dense_transposed(ocl_dense_upside_down(a))));
  const ocl_dense y = ocl_dense_by_columns(scratch, 0, lu->n, b.columns);
  OCL_TRY(copy_rows(b, transposes ? in_order : lu->order, y, in_order));
  OCL_TRY(ocl_dense_solve_lower(a, !transposes, y));
  OCL_TRY(ocl_dense_solve_lower(reversed, transposes, ocl_dense_upside_down(y)));
  return copy_rows(y, in_order, x, transposes ? lu->order : in_order);
}
