#include "kernels/vector/noise.h"

#include "plugin/vec/vec.h"

PetscErrorCode VecCreateNoise(PetscLayout layout, Vec *noise) {
  SCOPED_OPERANDS(operand);
  PetscFunctionBegin;
  PetscCall(VecCreateOnDevice(layout, noise));
  PetscCall(VecOperandGet(*noise, OCL_WRITE, layout->n, operand));
  PetscCallOpenCL(ocl_fill_noise(operand->vector, layout->rstart));
  PetscCall(VecOperandsRestore(1, operand));
  PetscFunctionReturn(PETSC_SUCCESS);
}
