#include "plugin/vec/state.h"

#include "plugin/petsc/side_table.h"
#include "plugin/residency/vec_loans.h"

static SideTable states;

PetscErrorCode VecStateWrapStockArray(Vec v, VecState *state, ocl_host_memory kind) {
  ocl_vector wrapped;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_vector_wrap(VecStockArray(v), (size_t)v->map->n, kind, &wrapped));
  ocl_vector_release(&state->data);
  state->data = wrapped;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCPATCH changes the length of its work vectors by hand, to use one for patches of any size.
static PetscErrorCode FollowLength(Vec v, VecState *state) {
  PetscFunctionBegin;
  if (state->data.length == (size_t)v->map->n || state->is_view || state->hidden.array)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallOpenCL(ocl_host_update(state->data));
  PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecStateGet(Vec v, VecState **state) {
  VecState fresh = {0};
  PetscFunctionBegin;
  *state = SideTableFind(&states, v);
  if (*state) {
    PetscCall(FollowLength(v, *state));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(VecStateWrapStockArray(v, &fresh, OCL_HOLDS_ZEROS));
  PetscCall(PetscNew(state));
  **state = fresh;
  PetscCall(SideTableAdd(&states, v, *state));
  VecAskForEveryRestore(v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecStateDestroy(Vec v) {
  VecState *state = SideTableFind(&states, v);
  PetscFunctionBegin;
  VecAskForEveryRestore(v); // which tells the next type that this one came from the registry
  PetscCall(VecLoansEndAll(v));
  if (!state) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SideTableRemove(&states, v));
  ocl_vector_release(&state->data);
  ocl_vector_release(&state->hidden);
  PetscCall(AssemblyDestroy(&state->assembly));
  PetscCall(PetscFree(state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecGetData(Vec v, ocl_vector *data) {
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  *data = state->data;
  PetscFunctionReturn(PETSC_SUCCESS);
}
