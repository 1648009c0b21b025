#include "plugin/report/warn.h"

PetscErrorCode PluginWarn(const char message[]) {
  PetscFunctionBegin;
  PetscCall(PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "petsc-opencl: %s\n", message));
  PetscFunctionReturn(PETSC_SUCCESS);
}
