#include "kernels/spmv/layout_choice.h"

#include "kernels/sparse/tiling.h"

const char *const ocl_spmv_names[] = {"auto", "scalar", "vector", "balanced",
                                      "grid", "block",  "mesh"};

static const ocl_layout *const layouts[OCL_SPMV_KINDS] = {
    [OCL_SPMV_SCALAR] = &ocl_scalar_layout,     [OCL_SPMV_VECTOR] = &ocl_vector_layout,
    [OCL_SPMV_BALANCED] = &ocl_balanced_layout, [OCL_SPMV_GRID] = &ocl_grid_layout,
    [OCL_SPMV_BLOCK] = &ocl_block_layout,       [OCL_SPMV_MESH] = &ocl_mesh_layout};

enum {
  UNEVEN_RATIO = 16,            // of the longest row to the mean
  LONG_ROW = 256,               // one work-item should not walk a longer row alone
  ROWS_TO_FILL_A_GPU = 1 << 15, // if they are short
  SHORT_ROW = 16,
  MOST_ROWS_NEEDED = 1 << 18, // to fill a GPU, however long they are
  LONGEST_OF_A_MESH = 24, // the mean row beyond which a large mesh does better in balanced tiles
  PADDING_SHARE = 12,     // such a mesh may waste one part in this many on padding
  ENTRIES_WORTH_TWO_LAUNCHES = 1 << 21 // which the balanced layout takes
};

// The pattern, and the layout that has accepted it so far.
typedef struct {
  const ocl_csr *csr;
  ocl_survey survey;
  ocl_spmv_kind kind;
  ocl_layout_data *data;
} choice;

const ocl_layout *ocl_layout_of(ocl_spmv_kind kind) {
  return layouts[kind];
}

// Does nothing once a layout is built, so that a list of calls is a list of preferences.
static ocl_status try_layout(choice *self, ocl_spmv_kind kind, size_t budget) {
  bool accepted = false;
  if (self->kind != OCL_SPMV_AUTO || kind == OCL_SPMV_AUTO) return OCL_OK;
  const ocl_status status =
      layouts[kind]->build(self->csr, &self->survey, budget, self->data, &accepted);
  if (status == OCL_OK && accepted)
    self->kind = kind;
  else
    ocl_layout_release(self->data);
  return status;
}

// The compressed layouts give a whole row, or row of blocks, to one work-item. The longer those
// are, the more of them it takes to keep a GPU as busy as lanes that share a row would.
static bool fills_a_gpu(const choice *self, size_t block) {
  const size_t rows = self->survey.filled_rows / block;
  if (rows < ROWS_TO_FILL_A_GPU) return false;
  const size_t mean_row = self->csr->entries / (rows * block * block);
  return rows >= MOST_ROWS_NEEDED || mean_row <= SHORT_ROW * (1 + rows / ROWS_TO_FILL_A_GPU);
}

static bool is_large(const ocl_csr *csr) {
  return csr->entries >= ENTRIES_WORTH_TWO_LAUNCHES;
}

// A product's time follows the bytes that it reads, so each layout must save some over the next.
static ocl_status try_compressed_layouts(choice *self) {
  const ocl_csr *csr = self->csr;
  const size_t mesh_bytes =
      csr->entries * (ocl.scalar_bytes + sizeof(cl_ushort)) + csr->rows * sizeof(cl_uint);
  size_t block = 1;
  if (!fills_a_gpu(self, 1)) return OCL_OK;
  OCL_TRY(ocl_find_block_size(csr, &block));
  if (block > 1 && fills_a_gpu(self, block)) OCL_TRY(try_layout(self, OCL_SPMV_BLOCK, mesh_bytes));
  OCL_TRY(try_layout(self, OCL_SPMV_GRID, mesh_bytes));
  // Balanced tiles with short columns read as few bytes as a mesh without padding. The mesh gathers
  // x in a better order, but long rows leave it too few work-items.
  if (is_large(csr) && csr->entries <= LONGEST_OF_A_MESH * self->survey.filled_rows)
    OCL_TRY(try_layout(self, OCL_SPMV_MESH, mesh_bytes + mesh_bytes / PADDING_SHARE));
  if (is_large(csr)) OCL_TRY(try_layout(self, OCL_SPMV_BALANCED, mesh_bytes));
  return try_layout(self, OCL_SPMV_MESH, ocl_csr_bytes(csr));
}

static ocl_status try_automatic_layouts(choice *self, bool saves_memory) {
  const ocl_csr *csr = self->csr;
  const ocl_survey *survey = &self->survey;
  const bool has_long_rows = survey->longest_row > LONG_ROW;
  const bool is_uneven = survey->longest_row * survey->filled_rows > UNEVEN_RATIO * csr->entries;
  const bool is_mostly_empty = 2 * survey->filled_rows < csr->rows;
  if (!ocl.can.gpu_shaped) return try_layout(self, OCL_SPMV_SCALAR, SIZE_MAX);
  if (has_long_rows && is_uneven) return try_layout(self, OCL_SPMV_BALANCED, SIZE_MAX);
  if (!is_mostly_empty && !saves_memory) OCL_TRY(try_compressed_layouts(self));
  if (!is_mostly_empty && is_large(csr)) OCL_TRY(try_layout(self, OCL_SPMV_BALANCED, SIZE_MAX));
  return try_layout(self, OCL_SPMV_VECTOR, SIZE_MAX);
}

ocl_status ocl_layout_choose(const ocl_csr *csr, ocl_spmv_kind requested, bool saves_memory,
                             ocl_spmv_kind *kind, ocl_layout_data *data) {
  choice self = {.csr = csr, .kind = OCL_SPMV_AUTO, .data = data};
  *kind = OCL_SPMV_AUTO;
  OCL_TRY(ocl_survey_pattern(csr, &self.survey));
  OCL_TRY(try_layout(&self, requested, SIZE_MAX));
  if (self.kind == OCL_SPMV_AUTO) OCL_TRY(try_automatic_layouts(&self, saves_memory));
  *kind = self.kind;
  return OCL_OK;
}
