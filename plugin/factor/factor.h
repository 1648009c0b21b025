// The factor package. Each factor is a stock one, with other operations while the device does the
// work. It lives on the device alone, and its store gets it a host copy when something reads one.
#ifndef PETSCOPENCL_FACTOR_FACTOR_H
#define PETSCOPENCL_FACTOR_FACTOR_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Registers the package opencl, and wraps PETSc's own for takeover. Not collective.
PetscErrorCode FactorsRegister(void);

#endif
