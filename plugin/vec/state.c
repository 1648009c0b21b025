#include "plugin/vec/state.h"

#include "plugin/petsc/side_table.h"

#include <string.h>

VecFamily vec_seq_family, vec_mpi_family;

static SideTable states;

VecFamily *VecFamilyOf(Vec v) {
  const bool is_seq = !strncmp(((PetscObject)v)->type_name, VECSEQ, strlen(VECSEQ));
  return is_seq ? &vec_seq_family : &vec_mpi_family;
}

void VecFamilyLearn(Vec v) {
  VecFamily *family = VecFamilyOf(v);
  if (!family->stock.destroy) family->stock = *v->ops;
}

PetscErrorCode VecOpenCLAttach(Vec v) {
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  VecFamilyLearn(v);
  VecInstallLifeCycle(v->ops);
  VecInstallHostAccess(v->ops);
  VecInstallUpdates(v->ops);
  VecInstallReductions(v->ops);
  VecInstallLocalVectors(v->ops);
  VecInstallSubvectors(v->ops);
  VecInstallCOO(v->ops);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecStateWrapStockArray(Vec v, VecState *state, ocl_host_memory kind) {
  ocl_vector wrapped;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_vector_wrap(*(PetscScalar **)v->data, (size_t)v->map->n, kind, &wrapped));
  ocl_vector_release(&state->data);
  state->data = wrapped;
  state->is_placed = kind == OCL_ALWAYS_OPEN;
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
  // Only so does PETSc tell us when a read-only array is restored.
  v->petscnative = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecStateDestroy(Vec v) {
  VecState *state = SideTableFind(&states, v);
  PetscFunctionBegin;
  v->petscnative = PETSC_FALSE;
  if (!state) PetscFunctionReturn(PETSC_SUCCESS);
  SideTableRemove(&states, v);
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

PetscErrorCode VecHasPlacedArray(Vec v, bool *is_placed) {
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  *is_placed = state->is_placed;
  PetscFunctionReturn(PETSC_SUCCESS);
}
