#ifndef PETSCOPENCL_TOOL_WRITE_H
#define PETSCOPENCL_TOOL_WRITE_H

#include "plugin/petsc/compat.h"

#include <petscvec.h>

// As a Matrix Market array, with digits enough to give back the same bits.
PetscErrorCode VectorWrite(const char path[], Vec x);

#endif
