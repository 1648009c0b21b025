// What sequential BAIJ needs beyond AIJ.
#include "plugin/mat/state.h"

static const char preallocate_name[] = "MatSeqBAIJSetPreallocation_C";
static const char multiply_name[] = "petsc-opencl stock MatMult";
static const char multiply_add_name[] = "petsc-opencl stock MatMultAdd";

typedef PetscErrorCode Preallocation(Mat, PetscInt, PetscInt, const PetscInt[]);

static Preallocation *stock_preallocate;

static PetscErrorCode Preallocate(Mat A, PetscInt size, PetscInt length, const PetscInt lengths[]) {
  const MatFamily *family = MatFamilyLike(A, false);
  const bool is_ours = MatIsOpenCL(A);
  PetscFunctionBegin;
  PetscCall(stock_preallocate(A, size, length, lengths));
  if (!is_ours || MatIsOpenCL(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectComposeFunction((PetscObject)A, multiply_name, A->ops->mult));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, multiply_add_name, A->ops->multadd));
  A->ops->mult = family->ours.mult;
  A->ops->multadd = family->ours.multadd;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock's raises no state.
static PetscErrorCode RestoreArray(Mat A, PETSC_UNUSED PetscScalar *array[]) {
  return PetscObjectStateIncrease((PetscObject)A);
}

PetscErrorCode MatWatchBlockedProducts(Mat A) {
  Preallocation *found;
  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, preallocate_name, &found));
  if (!found || found == Preallocate) PetscFunctionReturn(PETSC_SUCCESS);
  stock_preallocate = found;
  PetscCall(PetscObjectComposeFunction((PetscObject)A, preallocate_name, Preallocate));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, "MatSeqBAIJRestoreArray_C", RestoreArray));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetBlockedProducts(Mat A, MatOps ops) {
  PetscErrorCode (*multiply)(Mat, Vec, Vec);
  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, multiply_name, &multiply));
  if (!multiply) PetscFunctionReturn(PETSC_SUCCESS);
  ops->mult = multiply;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, multiply_add_name, &ops->multadd));
  PetscFunctionReturn(PETSC_SUCCESS);
}
