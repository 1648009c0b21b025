// The blocks of a matrix, its ghosts, and what identifies its pattern.
#include "plugin/mat/state.h"

static PetscErrorCode GetParts(Mat A, Mat *diagonal, Mat *off_diagonal, const PetscInt *ghosts[]) {
  const MatFamily *family = MatFamilyOf(A);
  *diagonal = *off_diagonal = NULL;
  if (!family->is_mpi) return PETSC_SUCCESS;
  return (family->is_blocked ? MatMPIBAIJGetSeqBAIJ : MatMPIAIJGetSeqAIJ)(A, diagonal, off_diagonal,
                                                                          ghosts);
}

PetscErrorCode MatGetBlocks(Mat A, Mat *diagonal, Mat *off_diagonal) {
  return GetParts(A, diagonal, off_diagonal, NULL);
}

PetscErrorCode MatCreateGhostList(Mat A, PetscInt *ghosts[]) {
  const PetscInt *nodes = NULL, size = MatFamilyOf(A)->is_blocked ? A->cmap->bs : 1;
  Mat diagonal, off_diagonal;
  PetscFunctionBegin;
  PetscCall(GetParts(A, &diagonal, &off_diagonal, &nodes));
  const PetscInt count = off_diagonal ? off_diagonal->cmap->n : 0;
  PetscCall(PetscMalloc1(count, ghosts));
  for (PetscInt i = 0; i < count; i++) (*ghosts)[i] = nodes[i / size] * size + i % size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetPatternKey(Mat A, PatternKey *key) {
  Mat diagonal, off_diagonal;
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  *key = (PatternKey){((PetscObject)(off_diagonal ? off_diagonal : A))->id, A->nonzerostate};
  PetscFunctionReturn(PETSC_SUCCESS);
}
