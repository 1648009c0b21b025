// How PETSc reports an allocation that has failed. Checked against src/sys/memory/mal.c of PETSc
// 3.18, 3.19, 3.20 and 3.22.
#ifndef PETSCOPENCL_PETSC_ALLOCATION_H
#define PETSCOPENCL_PETSC_ALLOCATION_H

#include "plugin/petsc/compat.h"

// Returns whether the first call of an error handler, with this code and function, tells that the
// host's memory has run out. PETSc 3.18 passes its arguments in the wrong order there, so that
// the code is a line number and the text is the caller's name.
static inline bool ErrorIsOutOfMemory(PetscErrorCode code, const char function[]) {
  return code == PETSC_ERR_MEM || (function && (!strcmp(function, "PetscMallocAlign") ||
                                                !strcmp(function, "PetscReallocAlign")));
}

#endif
