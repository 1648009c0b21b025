// Our Vec is a stock one with other operations. Its `data` belongs to the stock type, and
// duplication copies whatever is composed with it, so our state is in a table beside it.
//
// The state is made at first use. Until then the operations are all that is ours, so PETSc may
// still overwrite them, as it does when it duplicates a stock Vec, and have a stock Vec again.
#ifndef PETSCOPENCL_VEC_STATE_H
#define PETSCOPENCL_VEC_STATE_H

#include "plugin/residency/device.h"
#include "plugin/vec/vec.h"

#include <petsc/private/vecimpl.h>

typedef struct {
  ocl_vector data;
  ocl_vector hidden; // its own data, while it shows a placed array or another Vec's
  bool is_placed;
  bool is_view;                    // a contiguous subvector
  PetscObjectState state_when_got; // of a subvector
  int watched_accesses;            // see aliases.h
  PetscObjectId objects_at_access; // 0 unless one is being watched
  Assembly assembly;               // from COO entries
} VecState;

// The sequential or the MPI type.
typedef struct {
  PetscErrorCode (*create_stock)(Vec);
  struct _VecOps stock;
} VecFamily;

extern VecFamily vec_seq_family, vec_mpi_family;

VecFamily *VecFamilyOf(Vec v);
// From a Vec that the stock creator has just made.
void VecFamilyLearn(Vec v);

// Makes a stock Vec ours, under the name that it has. Its array must be all zeros, or absent.
PetscErrorCode VecOpenCLAttach(Vec v);

// Of a Vec that is ours.
PetscErrorCode VecStateGet(Vec v, VecState **state);
PetscErrorCode VecStateDestroy(Vec v);

// Points the state at the array that the stock type holds now.
PetscErrorCode VecStateWrapStockArray(Vec v, VecState *state, ocl_host_memory kind);

static inline void VecStateUnhide(VecState *state) {
  ocl_vector_release(&state->data);
  state->data = state->hidden;
  state->hidden = (ocl_vector){0};
}

// A new Vec of ours, whatever takeover thinks of its size. The layout must be set.
PetscErrorCode VecSetTypeLike(Vec v, Vec model);

// Each file installs its own operations.
void VecInstallLifeCycle(VecOps ops);
void VecInstallHostAccess(VecOps ops);
void VecInstallUpdates(VecOps ops);
void VecInstallReductions(VecOps ops);
void VecInstallLocalVectors(VecOps ops);
void VecInstallSubvectors(VecOps ops);
void VecInstallCOO(VecOps ops);

#endif
