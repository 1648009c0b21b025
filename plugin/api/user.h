// What the public calls for programs with their own kernels share.
#ifndef PETSCOPENCL_API_USER_H
#define PETSCOPENCL_API_USER_H

#include "kernels/runtime/pool.h"
#include "plugin/petsc/compat.h"
#include "plugin/petscopencl.h"

// Opens this rank's device, and fails if the package has not been initialized. Not collective.
PetscErrorCode UserStartDevice(void);

// Wraps a buffer that stays the program's. Fails unless it is of our context and holds at least
// `bytes`, with a message that calls it `what`. It may be NULL if `bytes` is 0.
PetscErrorCode UserBufferCheck(cl_mem mem, const char what[], size_t bytes, ocl_buffer *buffer);

#endif
