#include "plugin/tool/matrix_copy.h"

static PetscErrorCode Preallocate(Mat source, Mat copy) {
  PetscInt first, end, first_column, end_column, *inside, *outside;
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(source, &first, &end));
  PetscCall(MatGetOwnershipRangeColumn(source, &first_column, &end_column));
  PetscCall(PetscCalloc2(end - first, &inside, end - first, &outside));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt *columns;
    PetscInt length;
    PetscCall(MatGetRow(source, row, &length, &columns, NULL));
    for (PetscInt k = 0; k < length; k++)
      inside[row - first] += columns[k] >= first_column && columns[k] < end_column;
    outside[row - first] = length - inside[row - first];
    PetscCall(MatRestoreRow(source, row, &length, &columns, NULL));
  }
  PetscCall(MatXAIJSetPreallocation(copy, 1, inside, outside, inside, outside));
  PetscCall(MatSeqSELLSetPreallocation(copy, 0, inside));
  PetscCall(MatMPISELLSetPreallocation(copy, 0, inside, 0, outside));
  PetscCall(MatSetUp(copy));
  PetscCall(PetscFree2(inside, outside));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatInsertRows(Mat source, PetscInt first, PetscInt end, Mat copy) {
  PetscFunctionBegin;
  for (PetscInt row = first; row < end; row++) {
    const PetscInt *columns;
    const PetscScalar *values;
    PetscInt length;
    PetscCall(MatGetRow(source, row, &length, &columns, &values));
    PetscCall(MatSetValues(copy, 1, &row, length, columns, values, INSERT_VALUES));
    PetscCall(MatRestoreRow(source, row, &length, &columns, &values));
  }
  PetscCall(MatAssemblyBegin(copy, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(copy, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatAssembleCopy(Mat source, MatType type, bool from_options, Mat *copy) {
  PetscInt rows, columns, first, end;
  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(source, &rows, &columns));
  PetscCall(MatGetOwnershipRange(source, &first, &end));
  PetscCall(MatCreate(PetscObjectComm((PetscObject)source), copy));
  PetscCall(MatSetSizes(*copy, rows, columns, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(*copy, type));
  if (from_options) PetscCall(MatSetFromOptions(*copy));
  PetscCall(Preallocate(source, *copy));
  PetscCall(MatInsertRows(source, first, end, *copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
