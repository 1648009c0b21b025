#include "plugin/mat/assembly/entries.h"

static PetscInt GhostCount(DistributedRows rows) {
  return rows.halo ? (PetscInt)rows.off_diagonal->csr.columns : 0;
}

PetscErrorCode MatListEntries(Mat A, DistributedRows rows, size_t at, const ocl_coo_list *list) {
  const ocl_numbering own_rows = NumberingOfOwn(A->rmap), own_columns = NumberingOfOwn(A->cmap);
  const PetscInt *ghosts;
  SCRATCH_NUMBERING(columns);
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_list_entries(&rows.diagonal->csr, &own_rows, &own_columns, at, list));
  if (!rows.halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatMPIAIJGetSeqAIJ(A, NULL, NULL, &ghosts));
  PetscCall(NumberingCreate(A->cmap, GhostCount(rows), ghosts, 1, &columns));
  const ocl_numbering others = NumberingOfGhosts(&columns);
  PetscCallOpenCL(ocl_list_entries(&rows.off_diagonal->csr, &own_rows, &others,
                                   at + rows.diagonal->csr.entries, list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatListValues(DistributedRows rows, size_t at, ocl_buffer values) {
  const ocl_matrix *const blocks[] = {rows.diagonal, rows.off_diagonal};
  PetscFunctionBegin;
  for (int i = 0; i < (rows.halo ? 2 : 1); i++) {
    const ocl_csr *block = &blocks[i]->csr;
    PetscCallOpenCL(ocl_buffer_copy(block->value, values, at * sizeof(PetscScalar),
                                    block->entries * sizeof(PetscScalar)));
    at += block->entries;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatCreateStrip(Mat A, DistributedRows rows, PetscInt unit, Strip *strip) {
  SCRATCH_ARRAY(PetscInt, ghosts);
  PetscFunctionBegin;
  PetscCall(MatCreateGhostList(A, &ghosts));
  PetscCall(StripCreate(A->rmap, A->cmap, GhostCount(rows), ghosts, unit, strip));
  PetscCall(StripJoinPattern(strip, rows, ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}
