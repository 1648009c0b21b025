// The two kernels that work on CSR as it is. CSR-scalar gives each row to one work-item, and
// CSR-vector gives it to several lanes.
#include "kernels/spmv/layout.h"

#include <stdio.h>

extern const char rows_cl[], rows_tile_cl[];

// If most rows are empty, as off a rank's diagonal block, adding in place visits only the others.
// `count` is their number, and `width` the lanes a row.
enum { FILLED_ROWS };
enum { MAX_LANES = 32, ENTRIES_PER_LANE = 4, ROWS_PER_CORE_TASK = 2048 };

static ocl_status prepare(const ocl_csr *csr, const ocl_survey *survey, size_t lanes,
                          ocl_layout_data *data, bool *accepted) {
  *accepted = true;
  data->count = survey->filled_rows;
  data->width = lanes;
  (void)snprintf(data->defines, sizeof data->defines, "#define LANES %zu\n", lanes);
  if (2 * survey->filled_rows >= csr->rows) return OCL_OK;
  return ocl_list_filled_rows(csr, &data->buffers[FILLED_ROWS]);
}

static ocl_status build_scalar(const ocl_csr *csr, const ocl_survey *survey, size_t budget,
                               ocl_layout_data *data, bool *accepted) {
  (void)budget;
  (void)snprintf(data->detail, sizeof data->detail, "a work-item a row");
  return prepare(csr, survey, 1, data, accepted);
}

static ocl_status build_vector(const ocl_csr *csr, const ocl_survey *survey, size_t budget,
                               ocl_layout_data *data, bool *accepted) {
  (void)budget;
  size_t lanes = ocl_min(2, (size_t)ocl.can.group);
  while (lanes < ocl_min(MAX_LANES, (size_t)ocl.can.group) &&
         lanes * ENTRIES_PER_LANE * survey->filled_rows < csr->entries)
    lanes *= 2;
  (void)snprintf(data->detail, sizeof data->detail, "%zu lanes a row", lanes);
  return prepare(csr, survey, lanes, data, accepted);
}

typedef struct {
  ocl_buffer list; // empty for all rows
  size_t count;
} row_set;

static row_set rows_to_visit(const ocl_csr *csr, const ocl_layout_data *data,
                             const ocl_product *product) {
  const bool in_place = product->addend.buffer.mem == product->z.buffer.mem &&
                        product->addend.offset == product->z.offset;
  if (in_place && data->buffers[FILLED_ROWS].mem)
    return (row_set){.list = data->buffers[FILLED_ROWS], .count = data->count};
  return (row_set){.count = csr->rows};
}

static ocl_status launch_scalar(const ocl_step *step, row_set set) {
  const size_t rows_per_item = ocl.can.gpu_shaped ? 1 : ROWS_PER_CORE_TASK;
  const ocl_kernel kernel = {.source = rows_cl,
                             .name = "multiply_scalar",
                             .defines = "#define LANES 1\n",
                             .group = ocl.can.tile_group};
  return OCL_LAUNCH(kernel, ocl_ceil_div(set.count, rows_per_item), ocl_int(set.count),
                    OCL_ARRAYS_OF_STEP(step), ocl_mem(set.list), ocl_int(rows_per_item),
                    OCL_PRODUCT_OF_STEP(step));
}

static ocl_status launch_alone(const ocl_step *step) {
  return launch_scalar(step, (row_set){.count = step->length});
}

static ocl_status multiply_scalar(const ocl_csr *csr, const ocl_layout_data *data,
                                  const ocl_product *product) {
  const row_set set = rows_to_visit(csr, data, product);
  const ocl_tiled_product tiled = {.source = rows_tile_cl,
                                   .launch_alone = launch_alone,
                                   .arrays = {csr->row_start, csr->column, csr->value},
                                   .gathered = product->x};
  const ocl_step step = ocl_product_step(csr, &tiled, product);
  return set.list.mem ? launch_scalar(&step, set) : ocl_record(&step);
}

static ocl_status multiply_vector(const ocl_csr *csr, const ocl_layout_data *data,
                                  const ocl_product *product) {
  const row_set set = rows_to_visit(csr, data, product);
  const ocl_kernel kernel = ocl_layout_kernel(rows_cl, "multiply_vector", data);
  return OCL_LAUNCH(kernel, set.count * data->width, ocl_int(set.count), ocl_mem(csr->row_start),
                    ocl_mem(csr->column), ocl_mem(csr->value), ocl_mem(set.list),
                    OCL_PRODUCT(product));
}

const ocl_layout ocl_scalar_layout = {.build = build_scalar, .multiply = multiply_scalar};
const ocl_layout ocl_vector_layout = {.build = build_vector, .multiply = multiply_vector};
