// How PETSc and programs reach the host array of a Vec of ours. Every operation that we do not
// replace comes this way too.
#ifndef PETSCOPENCL_VEC_HOST_ACCESS_H
#define PETSCOPENCL_VEC_HOST_ACCESS_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/compat.h"

#include <petscvec.h>

// Opens the host array, as VecGetArray() does, but with any access and past any lock.
PetscErrorCode VecOpenHostArray(Vec v, ocl_access access, void **array);

// Ends that. It does not raise the Vec's state.
PetscErrorCode VecCloseHostArray(Vec v, ocl_access access);

// Lets a caller of VecGetArrayAndMemType() put off the download. Each function is given the address
// that the array is asked for at, and returns true if the Vec is to leave its array alone.
typedef struct {
  bool (*begins)(Vec v, const void *place, ocl_access access);
  bool (*ends)(const void *place, ocl_access access);
} VecDeferral;

// Registers the one such caller that there is, for all Vecs.
void VecRegisterDeferral(VecDeferral deferral);

#endif
