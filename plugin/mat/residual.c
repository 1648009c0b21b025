#include "plugin/mat/residual.h"

#include "plugin/vec/create.h"

#include <petsc/private/matimpl.h>

PetscErrorCode MatRelativeResidual(Mat A, Vec b, Vec x, PetscReal *relative) {
  PetscReal of_b = 0, of_residual = 0;
  SCRATCH_VEC(residual);
  PetscFunctionBegin;
  PetscCall(VecCreateOnDevice(A->rmap, &residual));
  PetscCall(MatResidual(A, b, x, residual));
  PetscCall(VecNorm(b, NORM_2, &of_b));
  PetscCall(VecNorm(residual, NORM_2, &of_residual));
  if (PetscIsInfOrNanReal(of_residual))
    *relative = PETSC_MAX_REAL;
  else
    *relative = of_b > 0 ? of_residual / of_b : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
