// The program can see the array of a Vec that was placed, replaced or twinned, so every kernel pays
// for transfers. In a quiet stretch it cannot look, and the device may run ahead of x and b.
//
// A hold changes no object and no state, so each rank decides for itself.
#ifndef PETSCOPENCL_TAKEOVER_HOLDS_H
#define PETSCOPENCL_TAKEOVER_HOLDS_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/solver_internals.h"

// All zeros holds nothing.
typedef struct {
  PetscInt count;
  ocl_vector *held;
} Holds;

// Holds those of the KSP's two vectors, or of their parts, that need it. `is_zero` says that x is,
// and spares an upload. HoldsEnd() must follow, after a failure too.
PetscErrorCode HoldsBegin(Holds *holds, KSP ksp, bool is_zero);

// Ends the holds, and brings the arrays up to date.
PetscErrorCode HoldsEnd(Holds *holds);

#endif
