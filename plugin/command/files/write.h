// Writes a solution to a file.
#ifndef PETSCOPENCL_TOOL_WRITE_H
#define PETSCOPENCL_TOOL_WRITE_H

#include "plugin/petsc/compat.h"

#include <petscvec.h>

// Writes a vector as a Matrix Market array, with enough digits to give back the same bits. The file
// appears whole or not at all. Collective on PETSC_COMM_WORLD.
PetscErrorCode VectorWrite(const char path[], Vec x);

#endif
