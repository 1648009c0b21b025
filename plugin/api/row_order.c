#include "plugin/factor/dense.h"
#include "plugin/petscopencl.h"

PetscErrorCode MatOpenCLCreateRowOrder(Mat F, IS *order) {
  PetscFunctionBegin;
  PetscCheck(F && order, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "MatOpenCLCreateRowOrder() needs a factor, and a place for the result");
  PetscCall(DenseFactorGetRowOrder(F, order));
  PetscFunctionReturn(PETSC_SUCCESS);
}
