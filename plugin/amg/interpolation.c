// A prolongator as a Mat. It lives on the device alone, so it is a shell that only multiplies.
#include "plugin/amg/hierarchy.h"
#include "plugin/petscopencl.h"

static PetscErrorCode Multiply(Mat P, ProductForm form, Vec x, Vec addend, Vec z) {
  Coarsening *coarsening;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(P, &coarsening));
  PetscCall(MatMultiplyRows(P, CoarseningGetProlongator(coarsening), form, x, addend, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define PRODUCTS(Name, form)                                                                       \
  static PetscErrorCode Name(Mat P, Vec x, Vec z) {                                                \
    return Multiply(P, form, x, NULL, z);                                                          \
  }                                                                                                \
  static PetscErrorCode Name##Add(Mat P, Vec x, Vec addend, Vec z) {                               \
    return Multiply(P, form, x, addend, z);                                                        \
  }
PRODUCTS(Plain, FORM_PLAIN)
PRODUCTS(Transposed, FORM_TRANSPOSE)
PRODUCTS(Hermitian, FORM_HERMITIAN)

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
#define SET(operation, function)                                                                   \
  PetscCall(MatShellSetOperation(*P, operation, COMPAT_SHELL_OPERATION(function)))
  SET(MATOP_DESTROY, Destroy);
  SET(MATOP_MULT, Plain);
  SET(MATOP_MULT_ADD, PlainAdd);
  SET(MATOP_MULT_TRANSPOSE, Transposed);
  SET(MATOP_MULT_TRANSPOSE_ADD, TransposedAdd);
  // The names of these two differ between versions of PETSc.
  (*P)->ops->multhermitiantranspose = Hermitian;
  (*P)->ops->multhermitiantransposeadd = HermitianAdd;
  PetscFunctionReturn(PETSC_SUCCESS);
}
