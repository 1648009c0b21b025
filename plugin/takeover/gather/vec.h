// A gathered Vec is a standard one whose operations are diverted to a twin on its group's leader.
// It keeps its type and its layout, so stock's solvers and preconditioners take it as it is. This
// file is the one owner of where its values are.
//
// That place is the same on all of its ranks, because only collective operations change it. Asking
// for the host array counts as one, and so no Vec that the program can see stays gathered while the
// program runs. A solver's own work vectors do.
//
// A nest is never gathered itself. To gather one or to bring it home is to do so with its parts.
#ifndef PETSCOPENCL_GATHER_VEC_H
#define PETSCOPENCL_GATHER_VEC_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/vec_internals.h"
#include "plugin/residency/gathering.h"

// Names the function that gives a gathered Vec its arithmetic. That is in vec_operations.c, which
// itself uses this file.
void GatheredVecsRegister(void (*install)(VecOps ops));

// Whether the Vec, which may be NULL, has its operations diverted.
bool VecIsGathered(Vec v);

// Whether a gathering is under way for the Vec's ranks, and its type allows it to take part.
bool VecCanBeGathered(Vec v);

// Makes it gathered, if it can be. Its values move only when they are needed. It may be NULL.
PetscErrorCode VecGather(Vec v);

// Does so for all the Vecs that Krylov methods have created in their set-up.
PetscErrorCode VecGatherWorkVectors(void);

// Collective. The same for a Vec that is known to be zero, which is then never copied.
PetscErrorCode VecGatherZeros(Vec v);

// Collective. Gathers a Vec that can be, and gives its twin on a leader and NULL on a follower. The
// twin has the values if the access reads. If it writes, they are the twin's from now on.
PetscErrorCode VecGetTwin(Vec v, ocl_access access, Vec *twin);

// Collective. Makes a gathered Vec a plain one again, with its values. Any other is left alone, as
// is NULL.
PetscErrorCode VecBringHome(Vec v);

// Makes plain Vecs again of all those in a gathering whose values the host has anyway. After a
// failure it does so with the others too, which lose their values. Not collective.
PetscErrorCode GatheredVecsRelease(const Gathering *gathering, bool has_failed);

// Forgets the Vecs that the program has not destroyed.
PetscErrorCode GatheredVecsFinalize(void);

#endif
