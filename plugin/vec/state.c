#include "plugin/vec/state.h"

#include <petsc/private/hashtable.h>

#define HashVec(v) PetscHashPointer(v)
KHASH_INIT(VecStates, Vec, VecState *, 1, HashVec, PetscHashEqual)

static khash_t(VecStates) * table;

VecState *VecStateOf(Vec v) {
  if (!table) return NULL;
  const khiter_t found = kh_get(VecStates, table, v);
  return found == kh_end(table) ? NULL : kh_value(table, found);
}

static PetscErrorCode VecStateCreate(Vec v, VecState **state) {
  int added = -1;
  PetscFunctionBegin;
  if (!table) table = kh_init(VecStates);
  PetscCall(PetscNew(state));
  const khiter_t place = table ? kh_put(VecStates, table, v, &added) : 0;
  PetscCheck(added >= 0, PETSC_COMM_SELF, PETSC_ERR_MEM, "Out of host memory");
  kh_value(table, place) = *state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecStateWrapStockArray(Vec v, VecState *state, ocl_host_memory kind) {
  ocl_vector wrapped;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_vector_wrap(*(PetscScalar **)v->data, (size_t)v->map->n, kind, &wrapped));
  ocl_vector_release(&state->data);
  state->data = wrapped;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOpenCLAttach(Vec v, ocl_host_memory kind) {
  VecState fresh = {.stock_destroy = v->ops->destroy,
                    .stock_place = v->ops->placearray,
                    .stock_replace = v->ops->replacearray,
                    .stock_reset = v->ops->resetarray},
           *state;
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  PetscCall(VecStateWrapStockArray(v, &fresh, kind));
  PetscCall(VecStateCreate(v, &state));
  *state = fresh;
  // Solvers that keep a pointer after its Restore then refuse, where they would be silently wrong.
  v->petscnative = PETSC_FALSE;
  VecInstallLifeCycle(v->ops);
  VecInstallHostAccess(v->ops);
  VecInstallUpdates(v->ops);
  VecInstallReductions(v->ops);
  VecInstallLocalVectors(v->ops);
  VecInstallSubvectors(v->ops);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecStateDestroy(Vec v) {
  const khiter_t place = kh_get(VecStates, table, v);
  VecState *state = kh_value(table, place);
  PetscFunctionBegin;
  kh_del(VecStates, table, place);
  ocl_vector_release(&state->data);
  ocl_vector_release(&state->hidden);
  PetscCall(PetscFree(state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc destroys some of its own objects after it has finalized the packages, and those still
// need their states.
PetscErrorCode VecStatesFinalize(void) {
  PetscFunctionBegin;
  if (table && kh_size(table) == 0) {
    kh_destroy(VecStates, table);
    table = NULL;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
