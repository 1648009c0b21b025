// What the public calls for programs with their own kernels share.
#ifndef PETSCOPENCL_API_USER_H
#define PETSCOPENCL_API_USER_H

#include "kernels/runtime/pool.h"
#include "plugin/petsc/compat.h"
#include "plugin/petscopencl.h"

// Fails if the package has not been initialized.
PetscErrorCode UserStartDevice(void);

// Fails unless the buffer is of our context and holds `bytes`. It may be absent if those are none.
PetscErrorCode UserBufferCheck(cl_mem mem, const char what[], size_t bytes, ocl_buffer *buffer);

#endif
