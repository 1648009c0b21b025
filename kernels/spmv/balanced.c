// Nonzero splitting, for rows of uneven length. Each group takes an equal tile of the entries,
// whatever their rows. A row that runs on into later tiles is completed by a second, small launch.
// It reads the CSR's values, and in most matrices a 16-bit code in place of each column.
#include "kernels/runtime/transfer.h"
#include "kernels/spmv/layout.h"

#include <stdio.h>

extern const char balanced_cl[], balanced_build_cl[];

// `count` is the number of tiles.
enum {
  FIRST_ROW, // of those that start in each tile
  CARRY,     // each tile's sum for the row that started before it
  WINDOWS,
  CODES
};

// Odd, so that work-items which each walk their own chunk meet in no bank of local memory.
enum { CHUNK = 5 };

// One work-item adds up a row's products in a tile. From this length on, it first has the others
// add up their chunks.
enum { LONG_ROW = 48 };

// Which tiles have codes, as in balanced.cl.
typedef enum { NONE, MOST, ALL } coded_tiles;

// A tile whose columns do not fit the codes reads both, so codes pay only if most tiles fit them.
static ocl_status encode(const ocl_csr *csr, ocl_layout_data *data, coded_tiles *coded) {
  const ocl_kernel kernel = ocl_layout_kernel(balanced_build_cl, "encode_columns", data);
  ocl_buffer *windows = &data->buffers[WINDOWS], *codes = &data->buffers[CODES];
  size_t failures = 0;
  OCL_SCRATCH(counter);
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &counter));
  OCL_TRY(ocl_buffer_acquire(data->count * sizeof(cl_uint4), windows));
  OCL_TRY(ocl_buffer_acquire(csr->entries * sizeof(cl_ushort), codes));
  OCL_TRY(OCL_LAUNCH_GROUPS(kernel, data->count, ocl_int(csr->entries), ocl_mem(csr->column),
                            ocl_mem(*windows), ocl_mem(*codes), ocl_mem(counter)));
  OCL_TRY(ocl_read_index(counter, 0, &failures));
  *coded = failures == 0 ? ALL : 4 * failures <= data->count ? MOST : NONE;
  if (*coded != NONE) return OCL_OK;
  ocl_buffer_release(windows);
  ocl_buffer_release(codes);
  return OCL_OK;
}

// With a budget of less than the CSR's bytes, it declines unless it has codes.
static ocl_status build(const ocl_csr *csr, const ocl_survey *survey, size_t budget,
                        ocl_layout_data *data, bool *accepted) {
  const size_t tile = (size_t)ocl.can.group * CHUNK;
  const ocl_kernel kernel = ocl_layout_kernel(balanced_build_cl, "find_first_rows", data);
  data->count = csr->entries / tile + 1; // the last also takes the empty rows at the end
  coded_tiles coded = ALL;
  (void)snprintf(data->defines, sizeof data->defines, "#define CHUNK %d\n", CHUNK);
  OCL_TRY(encode(csr, data, &coded));
  *accepted = coded != NONE || budget >= ocl_csr_bytes(csr);
  if (!*accepted) return OCL_OK;
  (void)snprintf(data->detail, sizeof data->detail, "tiles of %zu entries%s", tile,
                 coded != NONE ? ", with 16-bit columns" : "");
  OCL_TRY(ocl_buffer_acquire((data->count + 1) * sizeof(cl_uint), &data->buffers[FIRST_ROW]));
  OCL_TRY(ocl_buffer_acquire(data->count * ocl.scalar_bytes, &data->buffers[CARRY]));
  OCL_TRY(OCL_LAUNCH(kernel, data->count + 1, OCL_PATTERN(csr), ocl_int(data->count),
                     ocl_mem(data->buffers[FIRST_ROW])));
  // Only the product depends on these, so all matrices share the program that builds the layout.
  (void)snprintf(data->defines, sizeof data->defines,
                 "#define CHUNK %d\n#define HAS_LONG_ROWS %d\n#define CODED_TILES %d\n", CHUNK,
                 survey->longest_row >= LONG_ROW, coded);
  return OCL_OK;
}

static ocl_status multiply(const ocl_csr *csr, const ocl_layout_data *data, ocl_buffer values,
                           const ocl_product *product) {
  const ocl_kernel multiply_tiles = ocl_layout_kernel(balanced_cl, "multiply_tiles", data);
  const ocl_kernel add_carries = ocl_layout_kernel(balanced_cl, "add_carries", data);
  const ocl_arg first_row = ocl_mem(data->buffers[FIRST_ROW]);
  const ocl_arg carry = ocl_mem(data->buffers[CARRY]);
  OCL_TRY(ocl_launch_product(multiply_tiles, product, (ocl_extent){.groups = data->count},
                             OCL_ARGS(OCL_PATTERN(csr), ocl_mem(values), ocl_int(csr->entries),
                                      first_row, carry, ocl_mem(data->buffers[WINDOWS]),
                                      ocl_mem(data->buffers[CODES]))));
  return OCL_LAUNCH_PRODUCT(add_carries, product, data->count - 1, OCL_PATTERN(csr),
                            ocl_int(data->count), first_row, carry);
}

const ocl_layout ocl_balanced_layout = {.build = build, .multiply = multiply};
