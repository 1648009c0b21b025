// Which stock objects go to the device under -opencl_takeover.
#ifndef PETSCOPENCL_TAKEOVER_H
#define PETSCOPENCL_TAKEOVER_H

#include "plugin/petsc/compat.h"

// The answer is the same on every rank of `comm`, on which this is collective. OpenCL is left
// alone until an object is large enough.
PetscErrorCode TakeoverWants(MPI_Comm comm, PetscInt global_rows, bool *wanted);

PetscErrorCode TakeoverFinalize(void);

#endif
