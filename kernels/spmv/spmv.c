#include "kernels/spmv/spmv.h"

#include "kernels/sparse/transpose.h"

#include <stdlib.h>

struct ocl_cached_transpose {
  ocl_matrix matrix;
  ocl_buffer source;
  bool has_values, is_conjugated;
};

// When memory runs out, the matrices in this list lose their caches, except the one in use.
static ocl_matrix *with_caches;
static const ocl_matrix *in_use; // a matrix that is multiplying, or a transpose that is lent

void ocl_matrix_drop_rounded_values(ocl_matrix *matrix) {
  ocl_buffer_release(&matrix->rounded);
  matrix->has_rounded_values = false;
}

static void drop_layout(ocl_matrix *matrix) {
  ocl_matrix_drop_rounded_values(matrix);
  ocl_layout_release(&matrix->layout);
  matrix->kind = OCL_SPMV_AUTO;
  matrix->layout_has_values = false;
}

static void drop_idle_caches(void);

static void enlist(ocl_matrix *matrix) {
  ocl_pool_set_evictor(drop_idle_caches);
  if (matrix->link) return;
  matrix->next = with_caches;
  matrix->link = &with_caches;
  if (with_caches) with_caches->link = &matrix->next;
  with_caches = matrix;
}

static void delist(ocl_matrix *matrix) {
  if (!matrix->link) return;
  *matrix->link = matrix->next;
  if (matrix->next) matrix->next->link = matrix->link;
  matrix->link = NULL;
}

static ocl_status analyse(ocl_matrix *matrix) {
  if (matrix->kind != OCL_SPMV_AUTO) return OCL_OK;
  enlist(matrix);
  return ocl_layout_choose(&matrix->csr, matrix->requested, matrix->saves_memory, &matrix->kind,
                           &matrix->layout);
}

ocl_status ocl_matrix_analyse(ocl_matrix *matrix) {
  in_use = matrix;
  const ocl_status status = analyse(matrix);
  in_use = NULL;
  return status;
}

static void drop_transpose(ocl_matrix *matrix) {
  if (!matrix->transpose) return;
  delist(&matrix->transpose->matrix);
  drop_layout(&matrix->transpose->matrix);
  ocl_csr_release(&matrix->transpose->matrix.csr);
  ocl_buffer_release(&matrix->transpose->source);
  free(matrix->transpose);
  matrix->transpose = NULL;
}

// Dropping a transpose takes it off the list, which the matrix before it then skips.
static void drop_idle_caches(void) {
  for (ocl_matrix *matrix = with_caches; matrix; matrix = matrix->next) {
    if (matrix != in_use) drop_layout(matrix);
    if (matrix->transpose && &matrix->transpose->matrix != in_use) drop_transpose(matrix);
  }
}

void ocl_matrix_drop_caches(ocl_matrix *matrix) {
  delist(matrix);
  drop_transpose(matrix);
  drop_layout(matrix);
}

void ocl_matrix_release(ocl_matrix *matrix) {
  ocl_matrix_drop_caches(matrix);
  ocl_csr_release(&matrix->csr);
}

void ocl_matrix_take_pattern(ocl_matrix *matrix, ocl_csr *csr, ocl_spmv_kind requested) {
  ocl_matrix_release(matrix);
  matrix->requested = requested;
  matrix->csr = *csr;
  *csr = (ocl_csr){0};
}

void ocl_matrix_note_new_values(ocl_matrix *matrix) {
  matrix->layout_has_values = matrix->has_rounded_values = false;
  if (matrix->transpose) matrix->transpose->has_values = false;
}

void ocl_matrix_drop_values(ocl_matrix *matrix) {
  ocl_matrix_note_new_values(matrix);
  ocl_buffer_release(&matrix->csr.value);
  if (matrix->transpose) ocl_buffer_release(&matrix->transpose->matrix.csr.value);
}

ocl_status ocl_matrix_round(ocl_matrix *matrix) {
  ocl_csr *csr = &matrix->csr;
  OCL_SCRATCH(rounded);
  if (csr->is_rounded || !ocl.settings.precision.is_double) return OCL_OK;
  OCL_TRY(ocl_round_values(csr->value, csr->entries, &rounded));
  ocl_matrix_drop_values(matrix);
  ocl_buffer_move(&rounded, &csr->value);
  csr->is_rounded = true;
  return OCL_OK;
}

static ocl_status create_transpose(ocl_matrix *matrix) {
  struct ocl_cached_transpose *cached = matrix->transpose = calloc(1, sizeof *cached);
  if (!cached) return OCL_OUT_OF_HOST_MEMORY();
  in_use = &cached->matrix;
  enlist(matrix);
  cached->matrix.requested = matrix->requested;
  cached->matrix.saves_memory = matrix->saves_memory;
  const ocl_status status =
      ocl_transpose_pattern(&matrix->csr, &cached->matrix.csr, &cached->source);
  if (status != OCL_OK) drop_transpose(matrix);
  return status;
}

ocl_status ocl_matrix_get_transpose(ocl_matrix *matrix, bool conjugates, ocl_matrix **transpose) {
  if (!matrix->transpose) OCL_TRY(create_transpose(matrix));
  struct ocl_cached_transpose *cached = matrix->transpose;
  conjugates = conjugates && ocl.settings.precision.is_complex;
  in_use = *transpose = &cached->matrix;
  if (cached->has_values && cached->is_conjugated == conjugates) return OCL_OK;
  ocl_matrix_note_new_values(&cached->matrix);
  OCL_TRY(ocl_transpose_values(&matrix->csr, cached->source, conjugates, &cached->matrix.csr));
  cached->has_values = true;
  cached->is_conjugated = conjugates;
  return OCL_OK;
}

void ocl_matrix_return_transpose(void) {
  in_use = NULL;
}

static ocl_status update_rounded_values(ocl_matrix *matrix, ocl_buffer values) {
  const size_t count = matrix->layout.values.mem ? matrix->layout.value_count : matrix->csr.entries;
  if (!matrix->has_rounded_values) OCL_TRY(ocl_round_values(values, count, &matrix->rounded));
  matrix->has_rounded_values = true;
  return OCL_OK;
}

static ocl_status launch(ocl_matrix *matrix, ocl_product product) {
  const ocl_csr *csr = &matrix->csr;
  OCL_TRY(analyse(matrix));
  const ocl_layout *layout = ocl_layout_of(matrix->kind);
  if (layout->refresh && !matrix->layout_has_values) OCL_TRY(layout->refresh(csr, &matrix->layout));
  matrix->layout_has_values = true;
  ocl_buffer values = layout->refresh ? matrix->layout.values : csr->value;
  product.is_rounded = (product.is_rounded || csr->is_rounded) && ocl.settings.precision.is_double;
  if (product.is_rounded && !csr->is_rounded) {
    OCL_TRY(update_rounded_values(matrix, values));
    values = matrix->rounded;
  }
  ocl.counters.entries_streamed += 2 * csr->rows;
  return layout->multiply(csr, &matrix->layout, values, &product);
}

ocl_status ocl_matrix_launch(ocl_matrix *matrix, const ocl_product *product) {
  in_use = matrix;
  const ocl_status status = matrix->csr.rows ? launch(matrix, *product) : OCL_OK;
  in_use = NULL;
  return status;
}

ocl_status ocl_product_open(ocl_vector x, ocl_vector addend, ocl_vector z, ocl_product *product) {
  *product = (ocl_product){0};
  OCL_TRY(ocl_device_open(x, OCL_READ, &product->x));
  OCL_TRY(ocl_device_open(addend, OCL_READ, &product->addend));
  return ocl_device_open(z, OCL_WRITE, &product->z);
}
