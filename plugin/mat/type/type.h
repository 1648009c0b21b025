// The sparse Mat types in PETSc's registry.
#ifndef PETSCOPENCL_MAT_TYPE_TYPE_H
#define PETSCOPENCL_MAT_TYPE_TYPE_H

#include "plugin/petsc/compat.h"

// Registers aijopencl and its sequential and MPI types. Not collective.
PetscErrorCode MatOpenCLRegister(void);

// Follows the creation of a stock AIJ or BAIJ matrix. Under takeover, it gives it our operations.
PetscErrorCode MatTakeOver(PetscObject object);

#endif
