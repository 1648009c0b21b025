#include "mpi/strip.h"

#include "kernels/sparse/strip.h"

PetscErrorCode StripCreate(PetscLayout rows, PetscLayout columns, PetscInt count,
                           const PetscInt indices[], PetscInt unit, Strip *strip) {
  PetscFunctionBegin;
  PetscCall(StripDestroy(strip));
  PetscCall(PetscLayoutReference(rows, &strip->row_layout));
  PetscCall(PetscLayoutReference(columns, &strip->column_layout));
  PetscCall(NumberingCreate(columns, count, indices, unit, &strip->columns));
  strip->matrix = &strip->own;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StripDestroy(Strip *strip) {
  PetscFunctionBegin;
  ocl_matrix_release(&strip->own);
  NumberingRelease(&strip->columns);
  PetscCall(PetscLayoutDestroy(&strip->row_layout));
  PetscCall(PetscLayoutDestroy(&strip->column_layout));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StripJoinPattern(Strip *strip, DistributedRows rows, const PetscInt ghosts[]) {
  ocl_csr *joined = &strip->own.csr;
  SCRATCH_NUMBERING(given);
  PetscFunctionBegin;
  strip->matrix = rows.halo ? &strip->own : rows.diagonal;
  if (!rows.halo) PetscFunctionReturn(PETSC_SUCCESS);
  const ocl_csr *other = &rows.off_diagonal->csr;
  PetscCall(NumberingCreate(strip->column_layout, (PetscInt)other->columns, ghosts, 1, &given));
  PetscCallOpenCL(ocl_join_pattern(&rows.diagonal->csr, other, given.device.ranges, joined));
  joined->columns = ocl_numbering_size(&strip->columns.device);
  if (given.ghost_count < strip->columns.ghost_count)
    PetscCallOpenCL(ocl_renumber(&given.device, &strip->columns.device, joined->column,
                                 joined->entries, joined->column, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StripJoinValues(Strip *strip, DistributedRows rows) {
  PetscFunctionBegin;
  strip->matrix = rows.halo ? &strip->own : rows.diagonal;
  if (!rows.halo) PetscFunctionReturn(PETSC_SUCCESS);
  ocl_matrix_note_new_values(&strip->own);
  PetscCallOpenCL(ocl_csr_acquire_values(&strip->own.csr));
  PetscCallOpenCL(ocl_move_values(&strip->own.csr, strip->columns.device.ranges,
                                  &rows.diagonal->csr, &rows.off_diagonal->csr, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void StripDropValues(Strip *strip) {
  ocl_matrix_drop_caches(&strip->own);
  ocl_buffer_release(&strip->own.csr.value);
}
