#include "kernels/sparse/csr.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"

extern const char csr_cl[];

enum { REALS_AN_ITEM = 4 }; // as in csr.cl

OCL_KERNEL(csr_cl, get_diagonal);
OCL_KERNEL(csr_cl, set_diagonal);
OCL_KERNEL(csr_cl, round_values);

ocl_status ocl_csr_check_size(size_t rows, size_t columns, size_t entries) {
  if (rows <= INT32_MAX && columns <= INT32_MAX && entries <= INT32_MAX) return OCL_OK;
  return OCL_FAIL(OCL_ERROR_LIMIT,
                  "a matrix with %zu rows, %zu columns and %zu entries on one rank exceeds the "
                  "limit of 2^31 - 1 of each. Spread it over more ranks",
                  rows, columns, entries);
}

ocl_status ocl_csr_acquire_pattern(size_t rows, size_t columns, size_t entries, ocl_csr *csr) {
  OCL_TRY(ocl_csr_check_size(rows, columns, entries));
  ocl_csr_release(csr);
  OCL_TRY(ocl_buffer_acquire((rows + 1) * sizeof(cl_uint), &csr->row_start));
  OCL_TRY(ocl_buffer_acquire(entries * sizeof(cl_uint), &csr->column));
  csr->rows = rows;
  csr->columns = columns;
  csr->entries = entries;
  return OCL_OK;
}

ocl_status ocl_csr_acquire_values(ocl_csr *csr) {
  if (csr->value.mem && !csr->is_rounded) return OCL_OK;
  csr->is_rounded = false;
  return ocl_buffer_acquire(csr->entries * ocl.scalar_bytes, &csr->value);
}

ocl_status ocl_round_values(ocl_buffer values, size_t count, ocl_buffer *rounded) {
  const size_t reals = count * (ocl.settings.precision.is_complex ? 2 : 1);
  if (!rounded->mem) OCL_TRY(ocl_buffer_acquire(reals * sizeof(cl_float), rounded));
  return OCL_LAUNCH(round_values, ocl_ceil_div(reals, REALS_AN_ITEM), ocl_long((cl_long)reals),
                    ocl_mem(values), ocl_mem(*rounded));
}

ocl_status ocl_csr_acquire(size_t rows, size_t columns, size_t entries, ocl_csr *csr) {
  OCL_TRY(ocl_csr_acquire_pattern(rows, columns, entries, csr));
  return ocl_csr_acquire_values(csr);
}

size_t ocl_lanes_for(const ocl_csr *csr) {
  enum { MOST_LANES = 32 };
  size_t lanes = 1;
  while (ocl.can.gpu_shaped && lanes < MOST_LANES && 2 * lanes * csr->rows < csr->entries)
    lanes *= 2;
  return lanes;
}

// Rows that are too few to fill a GPU keep more lanes.
size_t ocl_team_for(size_t rows, size_t entries) {
  enum { MOST_LANES = OCL_NARROWEST_GROUP, ENTRIES_A_LANE = 12, ITEMS_TO_FILL_A_GPU = 1 << 17 };
  size_t lanes = 1;
  while (lanes < ocl_min(MOST_LANES, (size_t)ocl.can.group) &&
         lanes * rows * (lanes * rows < ITEMS_TO_FILL_A_GPU ? 2 : ENTRIES_A_LANE) < entries)
    lanes *= 2;
  return lanes;
}

size_t ocl_team_of(const ocl_csr *csr) {
  return ocl.can.gpu_shaped ? ocl_team_for(csr->rows, csr->entries) : 1;
}

ocl_status ocl_csr_upload_pattern(ocl_csr *csr, const ocl_host_pattern *pattern) {
  OCL_TRY(ocl_csr_acquire(pattern->rows, pattern->columns, pattern->entries, csr));
  OCL_TRY(ocl_upload_indices(OCL_CARGO_PATTERN, &csr->row_start, pattern->row_start,
                             pattern->index_bytes, pattern->rows + 1));
  return ocl_upload_indices(OCL_CARGO_PATTERN, &csr->column, pattern->column, pattern->index_bytes,
                            pattern->entries);
}

ocl_status ocl_csr_upload_values(ocl_csr *csr, const void *values) {
  return ocl_upload(OCL_CARGO_VALUES, csr->value, 0, values, csr->entries * ocl.scalar_bytes);
}

ocl_status ocl_csr_copy_pattern(const ocl_csr *csr, ocl_csr *copy) {
  OCL_TRY(ocl_csr_acquire(csr->rows, csr->columns, csr->entries, copy));
  OCL_TRY(ocl_buffer_copy(csr->row_start, copy->row_start, 0, (csr->rows + 1) * sizeof(cl_uint)));
  return ocl_buffer_copy(csr->column, copy->column, 0, csr->entries * sizeof(cl_uint));
}

void ocl_csr_release(ocl_csr *csr) {
  ocl_buffer_release(&csr->row_start);
  ocl_buffer_release(&csr->column);
  ocl_buffer_release(&csr->value);
  *csr = (ocl_csr){0};
}

size_t ocl_csr_bytes(const ocl_csr *csr) {
  return (csr->rows + 1 + csr->entries) * sizeof(cl_uint) + csr->entries * ocl.scalar_bytes;
}

ocl_status ocl_csr_get_diagonal(const ocl_csr *csr, ocl_vector diagonal) {
  ocl_span span;
  OCL_TRY(ocl_device_open(diagonal, OCL_WRITE, &span));
  const size_t lanes = ocl_team_of(csr);
  OCL_TRY(OCL_LAUNCH(get_diagonal, csr->rows * lanes, OCL_PATTERN(csr), ocl_mem(csr->value),
                     ocl_int(lanes), OCL_SPAN(span)));
  return ocl_device_close(diagonal, OCL_WRITE);
}

ocl_status ocl_csr_set_diagonal(const ocl_csr *csr, ocl_vector diagonal) {
  ocl_span span;
  OCL_TRY(ocl_device_open(diagonal, OCL_READ, &span));
  return OCL_LAUNCH(set_diagonal, csr->rows, OCL_PATTERN(csr), ocl_mem(csr->value), OCL_SPAN(span));
}
