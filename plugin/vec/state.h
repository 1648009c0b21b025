// What a Vec of ours has beyond a stock one. Its `data` field belongs to the stock type, and
// duplication copies whatever is composed with it, so this is kept in a table beside it.
//
// The state is made at first use. Until then the operations are all that is ours, so PETSc may
// still overwrite them, as it does when it duplicates a stock Vec, and have a stock Vec again.
#ifndef PETSCOPENCL_VEC_STATE_H
#define PETSCOPENCL_VEC_STATE_H

#include "kernels/runtime/array.h"
#include "mpi/assembly.h"
#include "plugin/vec/family.h"
#include "plugin/vec/forecast.h"

typedef struct {
  ocl_vector data;
  ocl_vector hidden;               // its own data, while it shows a placed array or another Vec's
  bool is_view;                    // a contiguous subvector
  PetscObjectState state_when_got; // of a subvector
  Assembly assembly;               // from COO entries
  VecHistory history;
} VecState;

// The state of a Vec that is ours, which stays the Vec's.
PetscErrorCode VecStateGet(Vec v, VecState **state);

// Frees the state, if the Vec has one, and ends what it has lent or borrowed.
PetscErrorCode VecStateDestroy(Vec v);

// Points the state at the array that the stock type holds now.
PetscErrorCode VecStateWrapStockArray(Vec v, VecState *state, ocl_host_memory kind);

// Makes the Vec show its own data again.
static inline void VecStateUnhide(VecState *state) {
  ocl_vector_release(&state->data);
  state->data = state->hidden;
  state->hidden = (ocl_vector){0};
}

// The data that a Vec of ours shows now, which stays the Vec's. This does not raise its state.
PetscErrorCode VecGetData(Vec v, ocl_vector *data);

#endif
