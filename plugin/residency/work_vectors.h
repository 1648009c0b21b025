// The Vecs that Krylov methods have created in their set-up. Many keep them in private structures,
// where nothing else would find them.
#ifndef PETSCOPENCL_RESIDENCY_WORK_VECTORS_H
#define PETSCOPENCL_RESIDENCY_WORK_VECTORS_H

#include "plugin/petsc/compat.h"

#include <petscvec.h>

// Each Vec that is created between the two counts as a work vector. Pairs may nest.
void WorkVectorsPush(void);
void WorkVectorsPop(void);

// These hear of every Vec from the watch on PETSc's objects.
PetscErrorCode WorkVectorsNoteCreation(PetscObject v);
PetscErrorCode WorkVectorsNoteDestruction(PetscObject v);

// Lists those that exist, in no particular order. The caller frees the list.
PetscErrorCode WorkVectorsList(PetscInt *count, Vec *vectors[]);

// Forgets them all.
PetscErrorCode WorkVectorsFinalize(void);

#endif
