#include "plugin/mat/host_pattern.h"

#include "kernels/runtime/host_copy.h"
#include "kernels/runtime/transfer.h"

enum { SHORT_ROW = 128, BATCH = 64 };

// Rows of one length share a call, as a call costs more than a row.
static PetscErrorCode InsertByLength(Mat block, const PetscInt row_start[]) {
  struct {
    PetscInt count, rows[BATCH];
  } * waiting;
  PetscFunctionBegin;
#define INSERT(count, rows, length)                                                                \
  block->ops->setvalues(block, count, rows, length, NULL, NULL, INSERT_VALUES)
  PetscCall(PetscCalloc1(SHORT_ROW, &waiting));
  for (PetscInt row = 0; row < block->rmap->n; row++) {
    const PetscInt length = row_start[row + 1] - row_start[row];
    if (length >= SHORT_ROW) {
      PetscCall(INSERT(1, &row, length));
      continue;
    }
    waiting[length].rows[waiting[length].count++] = row;
    if (waiting[length].count < BATCH) continue;
    PetscCall(INSERT(BATCH, waiting[length].rows, length));
    waiting[length].count = 0;
  }
  for (PetscInt length = 1; length < SHORT_ROW; length++)
    PetscCall(INSERT(waiting[length].count, waiting[length].rows, length));
  PetscCall(PetscFree(waiting));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc has no call that takes whole arrays into a matrix that owns them. But with these two flags,
// its insertion of full sorted rows leaves columns and values alone, and only records the lengths.
static PetscErrorCode DeclareRowsFull(Mat block, const PetscInt row_start[]) {
  const struct _MatOps ops = *block->ops;
  PetscFunctionBegin;
  PetscCall(MatSetOption(block, MAT_SORTED_FULL, PETSC_TRUE));
  block->was_assembled = block->structure_only = PETSC_TRUE;
  const PetscErrorCode outcome = InsertByLength(block, row_start);
  block->was_assembled = block->structure_only = PETSC_FALSE;
  *block->ops = ops;
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillBlock(Mat block, ocl_buffer columns, size_t entries,
                                bool has_host_width) {
  const PetscInt *row_start, *column;
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetCSRAndMemType(block, &row_start, &column, &values, NULL));
  void *to = (void *)column;
  ocl_host_expect_first_touch(to, entries * sizeof *column);
  ocl_host_expect_first_touch(values, entries * sizeof *values);
  PetscCallOpenCL(
      has_host_width
          ? ocl_download(OCL_CARGO_PATTERN, to, columns, 0, entries * sizeof *column)
          : ocl_download_indices(OCL_CARGO_PATTERN, to, sizeof *column, columns, entries));
  ocl_host_copy(values, NULL, entries * sizeof *values, OCL_COPY_ZEROS);
  PetscCall(DeclareRowsFull(block, row_start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSetHostPattern(Mat A, const ocl_coo_pattern *pattern, size_t blocks) {
  const size_t rows = pattern->own.rows, lines = blocks * rows;
  Mat diagonal, off_diagonal;
  PetscInt *lengths;
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(lines + 1, &lengths));
  ocl_host_expect_first_touch(lengths, lines * sizeof *lengths);
  PetscCallOpenCL(ocl_download_indices(OCL_CARGO_PATTERN, lengths, sizeof *lengths,
                                       pattern->own.row_start, lines + 1));
  for (size_t line = 0; line < lines; line++) lengths[line] = lengths[line + 1] - lengths[line];
  PetscCall(MatSeqAIJSetPreallocation(A, 0, lengths));
  PetscCall(MatMPIAIJSetPreallocation(A, 0, lengths, 0, blocks > 1 ? lengths + rows : NULL));
  PetscCall(PetscFree(lengths));
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  PetscCall(FillBlock(diagonal ? diagonal : A, pattern->own.column, pattern->own.entries, false));
  if (off_diagonal)
    PetscCall(FillBlock(off_diagonal, pattern->other_column, pattern->other_entries, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}
