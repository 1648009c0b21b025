#include "plugin/command/solve/survey.h"

#include "plugin/command/solve/distance.h"
#include "plugin/vec/create.h"

// The ranks' findings are joined by a maximum. So a row is kept as its distance from the end, which
// is largest for the first such row, and 0 if there is none.
enum { EMPTY_ROW, ZERO_DIAGONAL_ROW, LOWER, UPPER, POSITIVE, NEGATIVE, ROW_SUM, FINDINGS };

static PetscErrorCode SurveyRow(Mat A, PetscInt row, PetscInt found[FINDINGS], Survey *survey) {
  const PetscInt *columns;
  const PetscScalar *values;
  PetscInt length;
  PetscScalar diagonal = 0, sum = 0;
  PetscReal largest = 0;
  PetscFunctionBegin;
  PetscCall(MatGetRow(A, row, &length, &columns, &values));
  for (PetscInt k = 0; k < length; k++) {
    largest = PetscMax(largest, PetscAbsScalar(values[k]));
    sum += values[k];
    if (columns[k] == row)
      diagonal = values[k];
    else if (values[k] != 0)
      found[columns[k] < row ? LOWER : UPPER] = true;
  }
  if (PetscAbsScalar(sum) > 2 * (PetscReal)length * PETSC_MACHINE_EPSILON * largest)
    found[ROW_SUM] = true;
  PetscCall(MatRestoreRow(A, row, &length, &columns, &values));
  if (largest == 0 && !found[EMPTY_ROW]) found[EMPTY_ROW] = survey->rows - row;
  if (diagonal == 0 && !found[ZERO_DIAGONAL_ROW]) found[ZERO_DIAGONAL_ROW] = survey->rows - row;
  if (PetscRealPart(diagonal) != 0) found[PetscRealPart(diagonal) > 0 ? POSITIVE : NEGATIVE] = true;
  survey->largest_in_matrix = PetscMax(survey->largest_in_matrix, largest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SurveyEntries(Mat A, Survey *survey) {
  const MPI_Comm comm = PetscObjectComm((PetscObject)A);
  PetscInt first, end, found[FINDINGS] = {0};
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) PetscCall(SurveyRow(A, row, found, survey));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, found, FINDINGS, MPIU_INT, MPI_MAX, comm));
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &survey->largest_in_matrix, 1, MPIU_REAL, MPI_MAX, comm));
  if (found[EMPTY_ROW]) survey->empty_row = survey->rows - found[EMPTY_ROW] + 1;
  if (found[ZERO_DIAGONAL_ROW])
    survey->zero_diagonal_row = survey->rows - found[ZERO_DIAGONAL_ROW] + 1;
  survey->rows_sum_to_zero = !found[ROW_SUM];
  survey->has_lower = found[LOWER];
  survey->has_upper = found[UPPER];
  survey->has_positive_diagonal = found[POSITIVE];
  survey->has_negative_diagonal = found[NEGATIVE];
  PetscFunctionReturn(PETSC_SUCCESS);
}

// MatIsSymmetric() would build a transpose, and its tolerance is absolute.
static PetscErrorCode MatchesTranspose(Mat A, PetscErrorCode (*transposed)(Mat, Vec, Vec),
                                       bool *matches) {
  PetscReal distance;
  SCRATCH_VEC(probe);
  SCRATCH_VEC(image);
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, &probe, &image));
  PetscCall(VecSetRandom(probe, NULL));
  PetscCall(transposed(A, probe, image));
  PetscCall(RelativeResidual(A, image, probe, &distance));
  *matches = distance < PETSC_SQRT_MACHINE_EPSILON;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SurveySystem(Mat A, Vec b, Survey *survey) {
  PetscFunctionBegin;
  *survey = (Survey){0};
  PetscCall(MatGetSize(A, &survey->rows, NULL));
  PetscCall(MatGetBlockSize(A, &survey->block_size));
  PetscCall(VecNorm(b, NORM_INFINITY, &survey->largest_in_right_side));
  PetscCall(SurveyEntries(A, survey));
  PetscCall(MatchesTranspose(A, MatMultTranspose, &survey->is_symmetric));
  PetscCall(MatchesTranspose(A, MatMultHermitianTranspose, &survey->is_hermitian));
  PetscFunctionReturn(PETSC_SUCCESS);
}
