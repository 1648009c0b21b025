// The stock preconditioners that we wrap. Each function follows the stock creator, and changes
// nothing for a matrix or vectors that stay on the host.
#ifndef PETSCOPENCL_PC_WRAPPERS_H
#define PETSCOPENCL_PC_WRAPPERS_H

#include "plugin/petsc/compat.h"

PetscErrorCode InterposeBlockJacobi(PetscObject object);
PetscErrorCode InterposeFieldSplit(PetscObject object);
PetscErrorCode InterposeMultigrid(PetscObject object);
PetscErrorCode InterposePointBlocks(PetscObject object);

#endif
