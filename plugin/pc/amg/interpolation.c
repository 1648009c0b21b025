// A prolongator as a Mat. It lives on the device alone, so it is a shell that only multiplies.
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/vec.h"

#define SET(A, operation, function)                                                                \
  PetscCall(MatShellSetOperation(A, operation, COMPAT_SHELL_OPERATION(function)))

static PetscErrorCode Multiply(Mat P, ProductForm form, Vec x, Vec addend, Vec z) {
  Coarsening *coarsening;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(P, &coarsening));
  PetscCall(MatMultiplyRows(P, CoarseningGetProlongator(coarsening), form, x, addend, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

DEFINE_PRODUCTS(Plain, PlainAdd, Multiply, FORM_PLAIN)
DEFINE_PRODUCTS(Transposed, TransposedAdd, Multiply, FORM_TRANSPOSE)
DEFINE_PRODUCTS(Hermitian, HermitianAdd, Multiply, FORM_HERMITIAN)

static PetscErrorCode Destroy(Mat P) {
  Coarsening *coarsening;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(P, &coarsening));
  PetscCall(CoarseningDestroy(coarsening));
  PetscCall(PetscFree(coarsening));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterpolationCreate(Coarsening *coarsening, Mat *P) {
  PetscLayout fine = coarsening->p.row_layout, coarse = coarsening->p.column_layout;
  PetscFunctionBegin;
  PetscCall(MatCreateShell(fine->comm, fine->n, coarse->n, fine->N, coarse->N, coarsening, P));
  PetscCall(MatShellSetVecType(*P, VECOPENCL));
  SET(*P, MATOP_DESTROY, Destroy);
  SET(*P, MATOP_MULT, Plain);
  SET(*P, MATOP_MULT_ADD, PlainAdd);
  SET(*P, MATOP_MULT_TRANSPOSE, Transposed);
  SET(*P, MATOP_MULT_TRANSPOSE_ADD, TransposedAdd);
  // The names of these two differ between versions of PETSc.
  (*P)->ops->multhermitiantranspose = Hermitian;
  (*P)->ops->multhermitiantransposeadd = HermitianAdd;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// z = addend + conj(P conj(x))
static PetscErrorCode ConjugateAdd(Mat R, Vec x, Vec addend, Vec z) {
  SCRATCH_VEC(coarse);
  SCRATCH_VEC(fine);
  Mat P;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(R, &P));
  PetscCall(MatCreateVecs(P, &coarse, &fine));
  PetscCall(VecCopy(x, coarse));
  PetscCall(VecConjugate(coarse));
  PetscCall(MatMult(P, coarse, fine));
  PetscCall(VecConjugate(fine));
  if (addend) PetscCall(VecAXPY(fine, 1, addend));
  PetscCall(VecCopy(fine, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Conjugate(Mat R, Vec x, Vec z) {
  return ConjugateAdd(R, x, NULL, z);
}

static PetscErrorCode Restrict(Mat R, Vec x, Vec z) {
  Mat P;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(R, &P));
  PetscCall(Hermitian(P, x, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RestrictionCreate(Mat P, Mat *R) {
  PetscLayout fine = P->rmap, coarse = P->cmap;
  PetscFunctionBegin;
  PetscCall(MatCreateShell(fine->comm, coarse->n, fine->n, coarse->N, fine->N, P, R));
  PetscCall(PetscObjectCompose((PetscObject)*R, "petsc-opencl P", (PetscObject)P));
  PetscCall(MatShellSetVecType(*R, VECOPENCL));
  SET(*R, MATOP_MULT, Restrict);
  SET(*R, MATOP_MULT_TRANSPOSE, Conjugate);
  SET(*R, MATOP_MULT_TRANSPOSE_ADD, ConjugateAdd);
  PetscFunctionReturn(PETSC_SUCCESS);
}
