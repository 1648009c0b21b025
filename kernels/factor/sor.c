#include "kernels/factor/sor.h"

#include "kernels/runtime/transfer.h"

extern const char sor_cl[];

OCL_KERNEL(sor_cl, invert_diagonal);
OCL_KERNEL(sor_cl, add_multiple);

static const ocl_span absent;

ocl_status ocl_sor_analyse(ocl_sor *sor, const ocl_csr *csr) {
  OCL_TRY(ocl_triangles_create(csr, &sor->blocks, OCL_LONGEST_TRIANGLE_ROW, &sor->triangles));
  return ocl_buffer_acquire(2 * csr->rows * ocl.scalar_bytes, &sor->scratch);
}

void ocl_sor_release(ocl_sor *sor) {
  ocl_blocks_release(&sor->blocks);
  ocl_triangles_release(&sor->triangles);
  ocl_buffer_release(&sor->scale);
  ocl_buffer_release(&sor->scratch);
}

static ocl_buffer values_of(const ocl_sor *sor) {
  return sor->blocks.count ? sor->scale : sor->triangles.split.csr->value;
}

static ocl_status invert_points(ocl_sor *sor, bool *is_singular) {
  const ocl_split *split = &sor->triangles.split;
  size_t found = 0;
  OCL_SCRATCH(flag);
  OCL_TRY(ocl_buffer_acquire(split->csr->rows * ocl.scalar_bytes, &sor->scale));
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &flag));
  // PETSc leaves out a negative shift if omega is 1.
  const double shift = sor->omega == 1 && sor->shift < 0 ? 0 : sor->shift;
  OCL_TRY(OCL_LAUNCH(invert_diagonal, split->csr->rows, OCL_SPLIT(split, OCL_DIAGONAL),
                     ocl_mem(split->csr->value), ocl_value((ocl_scalar){sor->omega, 0}),
                     ocl_value((ocl_scalar){shift, 0}), ocl_mem(sor->scale), ocl_mem(flag)));
  OCL_TRY(ocl_read_index(flag, 0, &found));
  *is_singular = found;
  return OCL_OK;
}

ocl_status ocl_sor_set_values(ocl_sor *sor, double omega, double shift, bool *is_good) {
  const ocl_csr *csr = sor->triangles.split.csr;
  bool is_singular = false;
  sor->omega = omega;
  sor->shift = shift;
  OCL_TRY(sor->blocks.count ? ocl_blocks_invert(&sor->blocks, csr, &is_singular)
                            : invert_points(sor, &is_singular));
  if (sor->blocks.count) OCL_TRY(ocl_blocks_scale(&sor->blocks, csr, &sor->scale));
  *is_good = !is_singular;
  return ocl_triangles_set_values(&sor->triangles, values_of(sor));
}

static ocl_status solve(const ocl_sor *sor, ocl_part part, ocl_span b, ocl_span old, ocl_span x) {
  ocl_sweep sweep = {.b = b, .x = x, .keep = 1 - sor->omega};
  if (!sor->blocks.count) sweep.scale = sor->scale;
  if (sor->omega != 1) sweep.old = old;
  return ocl_triangle_solve(&sor->triangles.of[part], &sweep);
}

static ocl_status multiply(const ocl_sor *sor, ocl_part part, double factor, ocl_span x,
                           ocl_span addend, ocl_span y) {
  return ocl_split_multiply(&sor->triangles.split, part, values_of(sor), factor, x, addend, y);
}

// y += factor x
static ocl_status add(const ocl_sor *sor, double factor, ocl_span x, ocl_span y) {
  const size_t rows = sor->triangles.split.csr->rows;
  return OCL_LAUNCH(add_multiple, rows, ocl_int(rows), ocl_value((ocl_scalar){factor, 0}),
                    OCL_SPAN(x), OCL_SPAN(y));
}

// A sweep meets old values only in the other triangle, so that part is taken from b beforehand.
static ocl_status sweep(const ocl_sor *sor, ocl_sor_task task, ocl_span b, ocl_span rest,
                        ocl_span x) {
  bool is_zero = task.starts_from_zero;
  for (size_t step = 0; step < 2 * task.iterations; step++) {
    const ocl_part part = step % 2 ? OCL_UPPER : OCL_LOWER,
                   other = step % 2 ? OCL_LOWER : OCL_UPPER;
    if (part == OCL_LOWER ? !task.forward : !task.backward) continue;
    if (!is_zero) OCL_TRY(multiply(sor, other, -1, x, b, rest));
    OCL_TRY(solve(sor, part, is_zero ? b : rest, is_zero ? absent : x, x));
    is_zero = false;
  }
  return OCL_OK;
}

static ocl_status apply_eisenstat(const ocl_sor *sor, ocl_span b, ocl_span rest, ocl_span x) {
  OCL_TRY(solve(sor, OCL_UPPER, b, absent, x));
  OCL_TRY(multiply(sor, OCL_DIAGONAL, 1 - 2 / sor->omega, x, b, rest));
  OCL_TRY(solve(sor, OCL_LOWER, rest, absent, rest));
  return add(sor, 1, rest, x);
}

static ocl_status apply_upper(const ocl_sor *sor, ocl_span b, ocl_span x) {
  OCL_TRY(multiply(sor, OCL_DIAGONAL, 1 / sor->omega, b, absent, x));
  if (sor->shift != 0) OCL_TRY(add(sor, sor->shift / sor->omega, b, x));
  return multiply(sor, OCL_UPPER, 1, b, x, x);
}

static ocl_status run(const ocl_sor *sor, ocl_sor_task task, ocl_span b, ocl_span x) {
  const ocl_split *split = &sor->triangles.split;
  const ocl_span rest = {.buffer = sor->scratch, .offset = 0},
                 scaled = {.buffer = sor->scratch, .offset = split->csr->rows};
  if (task.kind == OCL_SOR_APPLY_DIAGONAL)
    return ocl_split_multiply(split, OCL_DIAGONAL, split->csr->value, 1, b, absent, x);
  if (task.kind == OCL_SOR_APPLY_UPPER) return apply_upper(sor, b, x);
  if (sor->blocks.count) {
    OCL_TRY(ocl_blocks_apply(&sor->blocks, false, b, scaled));
    b = scaled;
  }
  return task.kind == OCL_SOR_EISENSTAT ? apply_eisenstat(sor, b, rest, x)
                                        : sweep(sor, task, b, rest, x);
}

ocl_status ocl_sor_run(const ocl_sor *sor, ocl_sor_task task, ocl_vector b, ocl_vector x) {
  const bool reads_x = task.kind == OCL_SOR_SWEEPS && !task.starts_from_zero;
  ocl_span from, to;
  OCL_TRY(ocl_device_open(b, OCL_READ, &from));
  OCL_TRY(ocl_device_open(x, reads_x ? OCL_READ_WRITE : OCL_WRITE, &to));
  OCL_TRY(run(sor, task, from, to));
  return ocl_device_close(x, OCL_WRITE);
}
