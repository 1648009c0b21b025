#include "plugin/mat/assembly/host_pattern.h"

#include "kernels/runtime/host_copy.h"
#include "kernels/runtime/transfer.h"
#include "plugin/petsc/aij_hooks.h"
#include "plugin/petsc/mat_surgery.h"

static PetscErrorCode FillBlock(Mat block, ocl_buffer columns, size_t entries,
                                bool has_host_width) {
  const PetscInt *column = MatSeqAIJPeek(block).column;
  PetscScalar *values = MatSeqAIJPeek(block).values;
  PetscFunctionBegin;
  void *to = (void *)column;
  ocl_host_expect_first_touch(to, entries * sizeof *column);
  ocl_host_expect_first_touch(values, entries * sizeof *values);
  PetscCallOpenCL(
      has_host_width
          ? ocl_download(OCL_CARGO_PATTERN, to, columns, 0, entries * sizeof *column)
          : ocl_download_indices(OCL_CARGO_PATTERN, to, sizeof *column, columns, entries));
  ocl_host_copy(values, NULL, entries * sizeof *values, OCL_COPY_ZEROS);
  PetscCall(MatSeqAIJDeclareRowsFull(block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSetHostPattern(Mat A, const ocl_coo_pattern *pattern, size_t blocks) {
  const size_t rows = pattern->own.rows, lines = blocks * rows;
  SCRATCH_ARRAY(PetscInt, lengths);
  MatBlocks parts;
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(lines + 1, &lengths));
  ocl_host_expect_first_touch(lengths, lines * sizeof *lengths);
  PetscCallOpenCL(ocl_download_indices(OCL_CARGO_PATTERN, lengths, sizeof *lengths,
                                       pattern->own.row_start, lines + 1));
  for (size_t line = 0; line < lines; line++) lengths[line] = lengths[line + 1] - lengths[line];
  PetscCall(MatSeqAIJSetPreallocation(A, 0, lengths));
  PetscCall(MatMPIAIJSetPreallocation(A, 0, lengths, 0, blocks > 1 ? lengths + rows : NULL));
  PetscCall(PetscFree(lengths));
  PetscCall(MatGetBlocks(A, &parts));
  PetscCall(FillBlock(parts.diagonal, pattern->own.column, pattern->own.entries, false));
  if (parts.off_diagonal)
    PetscCall(FillBlock(parts.off_diagonal, pattern->other_column, pattern->other_entries, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}
