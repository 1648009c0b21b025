// The Vec types in PETSc's registry.
#ifndef PETSCOPENCL_VEC_TYPE_H
#define PETSCOPENCL_VEC_TYPE_H

#include "plugin/petsc/compat.h"

// Registers the three named types. It must come before takeover wraps stock's creators. Not
// collective.
PetscErrorCode VecOpenCLRegister(void);

// Frees what the types keep apart from any Vec. Not collective.
PetscErrorCode VecOpenCLFinalize(void);

// Follows the creation of a standard Vec. Under takeover, it gives a large one our operations.
PetscErrorCode VecTakeOver(PetscObject object);

#endif
