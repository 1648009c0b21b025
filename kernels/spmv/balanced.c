// Nonzero splitting, for rows of very uneven length.
// Each group takes an equal tile of the entries, whatever their
// rows. A row that runs on into later tiles is completed by a second, small launch.
#include "kernels/spmv/layout.h"

#include <stdio.h>

extern const char balanced_cl[];

// `count` is the number of tiles.
enum {
  FIRST_ROW, // of those that start in each tile
  CARRY      // each tile's sum for the row that started before it
};

// Odd, so that work-items which each walk their own chunk meet in no bank of local memory.
enum { CHUNK = 7 };

static ocl_status build(const ocl_csr *csr, const ocl_survey *survey, size_t budget,
                        ocl_layout_data *data, bool *accepted) {
  (void)survey, (void)budget;
  const size_t tile = (size_t)ocl.can.group * CHUNK;
  const ocl_kernel kernel = ocl_layout_kernel(balanced_cl, "find_first_rows", data);
  *accepted = true;
  data->count = csr->entries / tile + 1; // the last also takes the empty rows at the end
  (void)snprintf(data->defines, sizeof data->defines, "#define CHUNK %d\n", CHUNK);
  (void)snprintf(data->detail, sizeof data->detail, "tiles of %zu entries", tile);
  OCL_TRY(ocl_buffer_acquire((data->count + 1) * sizeof(cl_uint), &data->buffers[FIRST_ROW]));
  OCL_TRY(ocl_buffer_acquire(data->count * ocl.scalar_bytes, &data->buffers[CARRY]));
  return OCL_LAUNCH(kernel, data->count + 1, OCL_PATTERN(csr), ocl_int(data->count),
                    ocl_mem(data->buffers[FIRST_ROW]));
}

static ocl_status multiply(const ocl_csr *csr, const ocl_layout_data *data,
                           const ocl_product *product) {
  const ocl_kernel multiply_tiles = ocl_layout_kernel(balanced_cl, "multiply_tiles", data);
  const ocl_kernel add_carries = ocl_layout_kernel(balanced_cl, "add_carries", data);
  const ocl_arg first_row = ocl_mem(data->buffers[FIRST_ROW]);
  const ocl_arg carry = ocl_mem(data->buffers[CARRY]);
  OCL_TRY(OCL_LAUNCH(multiply_tiles, data->count * (size_t)ocl.can.group, OCL_PATTERN(csr),
                     ocl_mem(csr->value), ocl_int(csr->entries), first_row, carry,
                     OCL_PRODUCT(product)));
  return OCL_LAUNCH(add_carries, data->count - 1, OCL_PATTERN(csr), ocl_int(data->count), first_row,
                    carry, OCL_SPAN(product->z));
}

const ocl_layout ocl_balanced_layout = {.build = build, .multiply = multiply};
