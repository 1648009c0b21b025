// What we rely on inside VecScatterBegin() and VecScatterEnd().
//
// Checked against src/vec/is/sf/interface/vscat.c of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_SCATTER_INTERNALS_H
#define PETSCOPENCL_PETSC_SCATTER_INTERNALS_H

#include "plugin/petsc/compat.h"

#include <petsc/private/sfimpl.h>

typedef enum { SCATTER_FROM, SCATTER_TO, SCATTER_SIDES } ScatterSide;

// A scatter asks each Vec for its array with VecGetArrayAndMemType() or its read-only form, and
// names a field of its PetscSF as the place to put it. This gives the address of the PetscSF that
// would have that field at `place`, which the caller must look up before it is used.
static inline const void *ScatterThatAsksAt(const void *place, ScatterSide side) {
  const size_t offset = side == SCATTER_FROM ? offsetof(struct _p_PetscSF, vscat.xdata)
                                             : offsetof(struct _p_PetscSF, vscat.ydata);
  return (const char *)place - offset;
}

// The array that the scatter has for one side, until VecScatterEnd().
static inline void *ScatterArray(PetscSF scatter, ScatterSide side) {
  return side == SCATTER_FROM ? (void *)scatter->vscat.xdata : scatter->vscat.ydata;
}

// Gives the scatter an array that a Vec has withheld.
static inline void ScatterSetArray(PetscSF scatter, ScatterSide side, PetscScalar *array) {
  if (side == SCATTER_FROM)
    scatter->vscat.xdata = array;
  else
    scatter->vscat.ydata = array;
}

// How many scalars each index of the scatter stands for.
static inline PetscInt ScatterUnit(PetscSF scatter) {
  return PetscMax(scatter->vscat.bs, 1);
}

// Whether VecScatterRemap() has edited the indices in place, which it does on all ranks.
static inline bool ScatterWasRemapped(PetscSF scatter) {
  return scatter->vscat.from_n < 0;
}

#endif
