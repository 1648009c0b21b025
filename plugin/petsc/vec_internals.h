// What we rely on inside PETSc's standard Vec.
//
// Checked against src/vec/vec/impls/{seq,mpi}, src/vec/vec/interface/{rvector,vecreg}.c and
// src/dm/interface/dm.c of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_VEC_INTERNALS_H
#define PETSCOPENCL_PETSC_VEC_INTERNALS_H

#include "plugin/petsc/compat.h"

#include <petsc/private/vecimpl.h>

// The array that a Vec of type seq or mpi shows now. It is the first field of the type's data.
static inline PetscScalar *VecStockArray(Vec v) {
  return *(PetscScalar **)v->data;
}

// Whether a Vec that is standard, or a subclass, is of the sequential type.
bool VecIsSequential(Vec v);

// Whether a Vec of any type, or of none yet, is a seq or mpi one that keeps its values itself.
bool VecIsStandard(Vec v);

// Makes PETSc call the operation that restores a read-only array, which it skips otherwise.
static inline void VecAskForEveryRestore(Vec v) {
  v->petscnative = PETSC_FALSE;
}

// In a creator that VecSetType() has called: whether the Vec was a standard one with ghosts or with
// a given array. Those bypass the registry, so VecAskForEveryRestore() has not been called on them.
// Block Jacobi's, which never had an array, do not count.
PetscErrorCode VecWasOnAnotherArray(Vec v, bool *was);

// Whether the VecReplaceArray() under way is PETSc's own, which keeps no pointer to the array.
// VecSetType(), VecLoad() and VecPermute() hand new values over in that way.
bool VecReplacementIsPetscs(void);

// The DM that a Vec or a Mat came from, or NULL. Unlike VecGetDM(), it needs no DM library.
PetscErrorCode ObjectGetDM(PetscObject object, PetscObject *dm);

typedef PetscErrorCode VecTypeSetter(Vec v, Vec model);

// Creates a Vec with the model's layout, viewers, stash settings and composed objects, as
// VecDuplicate() does, and has `set_type` give it its type.
PetscErrorCode VecCreateAlike(Vec model, VecTypeSetter *set_type, Vec *v);

// Calls `set_type`, which leads to a standard creator, so that it allocates and zeroes no array.
// The creator is shown an empty layout, of which it keeps nothing.
PetscErrorCode VecSetTypeWithoutArray(Vec v, Vec model, VecTypeSetter *set_type);

#endif
