// The sparse Mat types in PETSc's registry.
#ifndef PETSCOPENCL_MAT_TYPE_TYPE_H
#define PETSCOPENCL_MAT_TYPE_TYPE_H

#include "plugin/petsc/compat.h"

PetscErrorCode MatOpenCLRegister(void);

// Follows the creation of a stock AIJ or BAIJ matrix. Under takeover, it gives it our operations.
PetscErrorCode MatTakeOver(PetscObject object);

#endif
