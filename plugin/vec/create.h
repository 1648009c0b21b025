// Vecs that the plugin creates for itself. Their size does not decide where they are. Creating one
// is collective, and the caller destroys it.
#ifndef PETSCOPENCL_VEC_CREATE_H
#define PETSCOPENCL_VEC_CREATE_H

#include "plugin/petsc/compat.h"

#include <petscvec.h>

// Gives a new Vec, whose sizes are set, our operations under the model's type name.
PetscErrorCode VecSetTypeLike(Vec v, Vec model);

typedef enum {
  TWIN_ON_HOST,
  TWIN_ON_DEVICE,
  TWIN_WITHOUT_ARRAY // on the device, and usable once an array is placed in it
} VecTwinKind;

// Creates what would be a duplicate of a Vec that is ours or standard, but without ghosts.
PetscErrorCode VecCreateTwin(Vec model, VecTwinKind kind, Vec *twin);

// Creates a work vector for a layout that is set up. It has a stock name, so that every operation
// takes it beside any other.
PetscErrorCode VecCreateOnDevice(PetscLayout layout, Vec *v);

// Creates a standard Vec for such a layout, which takeover leaves on the host.
PetscErrorCode VecCreateStandard(PetscLayout layout, Vec *v);

// Creates a work vector on the device, with entries that look random and depend on their global
// index alone.
PetscErrorCode VecCreateNoise(PetscLayout layout, Vec *noise);

// Declares a Vec that is destroyed when it goes out of scope, on an early return too.
static inline void VecRelease(Vec *v) {
  (void)VecDestroy(v);
}
#define SCRATCH_VEC(name) __attribute__((cleanup(VecRelease))) Vec name = NULL

#endif
