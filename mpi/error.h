// Turns a failure of the kernels layer into a PETSc error. The rank returns at once, and waits
// for no other.
#ifndef OCL_MPI_ERROR_H
#define OCL_MPI_ERROR_H

#include "kernels/runtime/status.h"

#include <petscsys.h>
#include <string.h>

// A debugging build keeps its call stack in this variable. As a weak symbol, it lets the library
// load into another build, and say there what is wrong.
#if defined(PETSC_USE_DEBUG) && !defined(PETSC_HAVE_THREADSAFETY)
#define BUILT_WITH_CALL_STACK 1
#pragma weak petscstack
#else
#define BUILT_WITH_CALL_STACK 0
#endif

// Older versions of PETSc return a plain zero.
#define PETSC_SUCCESS ((PetscErrorCode)0)

// Returns PETSc's error code for a failure of the kernels layer.
static inline PetscErrorCode ErrorCodeOf(ocl_status status) {
  if (status == OCL_ERROR_MISUSE) return PETSC_ERR_ARG_WRONGSTATE;
  return status == OCL_ERROR_LIMIT ? PETSC_ERR_SUP : PETSC_ERR_GPU;
}

// Like PetscCall(), for a function of kernels/. The error has that layer's message.
#define PetscCallOpenCL(call)                                                                      \
  do {                                                                                             \
    const ocl_status status_ = (call);                                                             \
    PetscCheck(status_ == OCL_OK, PETSC_COMM_SELF, ErrorCodeOf(status_), "petsc-opencl: %s",       \
               ocl_message());                                                                     \
  } while (0)

// The clean-up of SCRATCH_ARRAY(). `variable` is the address of a pointer from PetscMalloc().
static inline void ScratchArrayFree(void *variable) {
  void *memory;
  memcpy((void *)&memory, variable, sizeof memory);
  (void)PetscFree(memory);
}

// Declares `type *name = NULL`, which is freed with PetscFree() however its scope ends. Fill it
// with PetscMalloc1() or PetscCalloc1(). To hand the memory to another owner, set `name` to NULL.
#define SCRATCH_ARRAY(type, name) __attribute__((cleanup(ScratchArrayFree))) type *name = NULL

#endif
