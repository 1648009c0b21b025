// Our Vec is a stock one with other operations. Its `data` belongs to the stock type, and
// duplication copies whatever is composed with it, so our state is in a table beside it.
#ifndef PETSCOPENCL_VEC_STATE_H
#define PETSCOPENCL_VEC_STATE_H

#include "plugin/device.h"
#include "plugin/vec/vec.h"

#include <petsc/private/vecimpl.h>

typedef struct {
  ocl_vector data;
  ocl_vector hidden;               // its own data, while it shows a placed array or another Vec's
  PetscBool is_view;               // a contiguous subvector
  PetscObjectState state_when_got; // of a subvector
  PetscErrorCode (*stock_destroy)(Vec);
  PetscErrorCode (*stock_place)(Vec, const PetscScalar[]);
  PetscErrorCode (*stock_replace)(Vec, const PetscScalar[]);
  PetscErrorCode (*stock_reset)(Vec);
} VecState;

// NULL if the Vec is not ours.
VecState *VecStateOf(Vec v);

// Makes a stock Vec ours, with the values that its array holds. Its name stays.
PetscErrorCode VecOpenCLAttach(Vec v, ocl_host_memory kind);

// Points the state at the array that the stock type holds now.
PetscErrorCode VecStateWrapStockArray(Vec v, VecState *state, ocl_host_memory kind);

static inline void VecStateUnhide(VecState *state) {
  ocl_vector_release(&state->data);
  state->data = state->hidden;
  state->hidden = (ocl_vector){0};
}

// For a Vec that is being destroyed.
PetscErrorCode VecStateDestroy(Vec v);
PetscErrorCode VecStatesFinalize(void);

// Each file installs its own operations.
void VecInstallLifeCycle(VecOps ops);
void VecInstallHostAccess(VecOps ops);
void VecInstallUpdates(VecOps ops);
void VecInstallReductions(VecOps ops);
void VecInstallLocalVectors(VecOps ops);
void VecInstallSubvectors(VecOps ops);

#endif
