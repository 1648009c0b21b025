// The parts of a VECNEST. PETSc has no call that gives their index sets, and the one that gives the
// parts raises the nest's state.
//
// Checked against src/vec/vec/impls/nest/vecnestimpl.h of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_NEST_INTERNALS_H
#define PETSCOPENCL_PETSC_NEST_INTERNALS_H

#include "plugin/petsc/compat.h"

#include <petscvec.h>

// The head of the type's data. Both lists are the nest's own.
typedef struct {
  PetscInt count;
  Vec *vecs;
  IS *sets; // where each part lies in the whole
} VecParts;

// Whether the Vec, which may be NULL, is a nest.
bool VecIsNest(Vec v);

// The parts of the nest at that address. Any other Vec is its own only part, with no index set, and
// NULL has none. A part may be a nest itself.
VecParts VecPartsAt(Vec *v);

#endif
