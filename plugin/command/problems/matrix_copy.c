#include "plugin/command/problems/matrix_copy.h"

#include "plugin/command/problems/scratch.h"

// Counts the distinct block columns of one row of blocks, inside this rank's columns and outside.
static PetscErrorCode CountBlocks(Mat source, PetscInt first_row, PetscInt size,
                                  PetscSegBuffer list, PetscInt *inside, PetscInt *outside) {
  PetscInt first_column, end_column, count = 0, length, *blocks;
  const PetscInt *columns;
  PetscFunctionBegin;
  for (PetscInt row = first_row; row < first_row + size; row++) {
    PetscCall(MatGetRow(source, row, &length, &columns, NULL));
    PetscCall(PetscSegBufferGet(list, length, &blocks));
    for (PetscInt k = 0; k < length; k++) blocks[k] = columns[k] / size;
    count += length;
    PetscCall(MatRestoreRow(source, row, &length, &columns, NULL));
  }
  PetscCall(PetscSegBufferExtractInPlace(list, &blocks));
  if (size > 1) PetscCall(PetscSortRemoveDupsInt(&count, blocks));
  PetscCall(MatGetOwnershipRangeColumn(source, &first_column, &end_column));
  for (PetscInt k = 0; k < count; k++)
    *inside += blocks[k] * size >= first_column && blocks[k] * size < end_column;
  *outside = count - *inside;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Preallocate(Mat source, Mat copy) {
  PetscInt first, end, size;
  SCRATCH_ARRAY(PetscInt, inside);
  SCRATCH_ARRAY(PetscInt, outside);
  SCRATCH_SEG_BUFFER(list);
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(source, &first, &end));
  PetscCall(MatGetBlockSize(copy, &size));
  const PetscInt count = (end - first) / size;
  PetscCall(PetscCalloc1(count, &inside));
  PetscCall(PetscCalloc1(count, &outside));
  PetscCall(PetscSegBufferCreate(sizeof(PetscInt), 0, &list));
  for (PetscInt i = 0; i < count; i++)
    PetscCall(CountBlocks(source, first + i * size, size, list, &inside[i], &outside[i]));
  PetscCall(MatXAIJSetPreallocation(copy, size, inside, outside, inside, outside));
  if (size == 1) PetscCall(MatSeqSELLSetPreallocation(copy, 0, inside));
  if (size == 1) PetscCall(MatMPISELLSetPreallocation(copy, 0, inside, 0, outside));
  PetscCall(MatSetUp(copy));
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
  PetscBool is_named = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(source, &rows, &columns));
  PetscCall(MatGetOwnershipRange(source, &first, &end));
  PetscCall(MatCreate(PetscObjectComm((PetscObject)source), copy));
  PetscCall(MatSetSizes(*copy, rows, columns, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetBlockSizesFromMats(*copy, source, source));
  // A matrix keeps the vector type of its first type, so it must have only one.
  if (from_options) PetscCall(PetscOptionsHasName(NULL, NULL, "-mat_type", &is_named));
  if (!is_named) PetscCall(MatSetType(*copy, type));
  if (from_options) PetscCall(MatSetFromOptions(*copy));
  PetscCall(Preallocate(source, *copy));
  PetscCall(MatInsertRows(source, first, end, *copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
