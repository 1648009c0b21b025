// The Vec types in PETSc's registry.
#ifndef PETSCOPENCL_VEC_TYPE_H
#define PETSCOPENCL_VEC_TYPE_H

#include "plugin/petsc/compat.h"

PetscErrorCode VecOpenCLRegister(void);

PetscErrorCode VecOpenCLFinalize(void);

// Follows the creation of a standard Vec. Under takeover, it gives a large one our operations.
PetscErrorCode VecTakeOver(PetscObject object);

#endif
