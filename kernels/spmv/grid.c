// A sliced diagonal (DIA) format, for structured grids.
// The rows of a slice share their offsets from the diagonal, so a slot needs one offset
// and a mask of the rows that have it, in place of 32 columns.
#include "kernels/sort/scan.h"
#include "kernels/spmv/layout.h"

#include <stdio.h>

extern const char grid_cl[], grid_build_cl[], grid_tile_cl[];

enum { SLICE_START, SLOTS };

_Static_assert(OCL_SLICE == 32, "a mask has a bit for each row of a slice");

static ocl_status build(const ocl_csr *csr, const ocl_survey *survey, size_t budget,
                        ocl_layout_data *data, bool *accepted) {
  const ocl_kernel find_slots = {.source = grid_build_cl, .name = "find_slots"};
  const ocl_arg most_slots = ocl_int(2 * survey->longest_row);
  const size_t slices = ocl_ceil_div(csr->rows, OCL_SLICE);
  const size_t slot_bytes = OCL_SLICE * ocl.scalar_bytes;
  ocl_buffer *buffers = data->buffers;
  size_t slots = 0;
  OCL_TRY(ocl_buffer_acquire((slices + 1) * sizeof(cl_uint), &buffers[SLICE_START]));
  OCL_TRY(OCL_LAUNCH(find_slots, slices, OCL_PATTERN(csr), most_slots,
                     ocl_mem(buffers[SLICE_START]), ocl_mem((ocl_buffer){0})));
  OCL_TRY(ocl_scan_for_total(buffers[SLICE_START], slices, &slots));
  *accepted = ocl_layout_fits(slots * (slot_bytes + sizeof(cl_uint2)), budget);
  if (!*accepted) return OCL_OK;

  (void)snprintf(data->detail, sizeof data->detail, "%d rows share each offset", OCL_SLICE);
  OCL_TRY(ocl_buffer_acquire(slots * sizeof(cl_uint2), &buffers[SLOTS]));
  OCL_TRY(ocl_layout_acquire_values(slots * OCL_SLICE, data));
  return OCL_LAUNCH(find_slots, slices, OCL_PATTERN(csr), most_slots, ocl_mem(buffers[SLICE_START]),
                    ocl_mem(buffers[SLOTS]));
}

static ocl_status refresh(const ocl_csr *csr, const ocl_layout_data *data) {
  const ocl_kernel kernel = {.source = grid_build_cl, .name = "refresh"};
  return OCL_LAUNCH(kernel, ocl_ceil_div(csr->rows, OCL_SLICE) * OCL_SLICE, OCL_PATTERN(csr),
                    ocl_mem(csr->value), ocl_mem(data->buffers[SLICE_START]),
                    ocl_mem(data->buffers[SLOTS]), ocl_mem(data->values));
}

static ocl_status launch(const ocl_buffer arrays[], size_t rows, const ocl_product *product) {
  const ocl_kernel kernel = {.source = grid_cl, .name = "multiply"};
  return OCL_LAUNCH_PRODUCT(kernel, product, rows, ocl_int(rows), ocl_mem(arrays[0]),
                            ocl_mem(arrays[1]), ocl_mem(arrays[2]));
}

static ocl_status launch_alone(const ocl_step *step) {
  const ocl_product product = ocl_product_of_step(step);
  return launch(step->product->arrays, step->length, &product);
}

static ocl_status multiply(const ocl_csr *csr, const ocl_layout_data *data, ocl_buffer values,
                           const ocl_product *product) {
  const ocl_tiled_product tiled = {
      .source = grid_tile_cl,
      .launch_alone = launch_alone,
      .arrays = {data->buffers[SLICE_START], data->buffers[SLOTS], values},
      .gathered = product->x};
  if (!ocl_product_is_plain(product)) return launch(tiled.arrays, csr->rows, product);
  const ocl_step step = ocl_product_step(csr, &tiled, product);
  return ocl_record(&step);
}

const ocl_layout ocl_grid_layout = {.build = build, .refresh = refresh, .multiply = multiply};
