// The hooks through which PETSc and programs reach a Vec's host array. Every operation that we do
// not replace comes this way too.
#include "plugin/report/host_work.h"
#include "plugin/vec/state.h"

static PetscErrorCode Open(Vec v, ocl_access access, PetscScalar *array[]) {
  const ocl_vector data = VecStateOf(v)->data;
  PetscFunctionBegin;
  if (ocl_host_open_costs(data, access))
    HostWorkNote(HOST_NO_KERNEL, data.length * sizeof(PetscScalar));
  PetscCallOpenCL(ocl_host_open(data, access, (void **)array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetArray_OpenCL(Vec v, PetscScalar *array[]) {
  return Open(v, OCL_READ_WRITE, array);
}

static PetscErrorCode VecGetArrayRead_OpenCL(Vec v, const PetscScalar *array[]) {
  return Open(v, OCL_READ, (PetscScalar **)array);
}

// Some callers zero the Vec first and count on the zeros. PETSc skips that VecSet() when it knows
// the norm to be zero, and then the zeros may be on the device alone.
static PetscErrorCode VecGetArrayWrite_OpenCL(Vec v, PetscScalar *array[]) {
  PetscBool known;
  PetscReal norm = 1;
  PetscFunctionBegin;
  PetscCall(VecNormAvailable(v, NORM_2, &known, &norm));
  PetscCall(Open(v, known && norm == 0 ? OCL_READ_WRITE : OCL_WRITE, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecRestoreArray_OpenCL(Vec v, PETSC_UNUSED PetscScalar *array[]) {
  ocl_host_close(VecStateOf(v)->data, OCL_READ_WRITE);
  return PETSC_SUCCESS;
}

static PetscErrorCode VecRestoreArrayRead_OpenCL(Vec v, PETSC_UNUSED const PetscScalar *array[]) {
  ocl_host_close(VecStateOf(v)->data, OCL_READ);
  return PETSC_SUCCESS;
}

static PetscErrorCode CheckOwnsArray(const VecState *state) {
  PetscFunctionBegin;
  PetscCheck(!state->is_view, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "The array of a subvector cannot be changed");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The caller keeps the array and may use it at any time, so the device never runs ahead of it.
static PetscErrorCode VecPlaceArray_OpenCL(Vec v, const PetscScalar array[]) {
  VecState *state = VecStateOf(v);
  PetscFunctionBegin;
  PetscCall(CheckOwnsArray(state));
  PetscCall(state->stock_place(v, array));
  // A Vec with no array of its own may be placed twice.
  if (!state->hidden.array) state->hidden = ocl_vector_share(state->data, 0, state->data.length);
  PetscCall(VecStateWrapStockArray(v, state, OCL_ALWAYS_OPEN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecResetArray_OpenCL(Vec v) {
  VecState *state = VecStateOf(v);
  PetscFunctionBegin;
  PetscCall(state->stock_reset(v));
  if (!state->hidden.array || !*(PetscScalar **)v->data) {
    ocl_vector_release(&state->hidden);
    PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_VALUES));
  } else {
    VecStateUnhide(state);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecReplaceArray_OpenCL(Vec v, const PetscScalar array[]) {
  VecState *state = VecStateOf(v);
  PetscFunctionBegin;
  PetscCall(CheckOwnsArray(state));
  PetscCall(state->stock_replace(v, array));
  PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallHostAccess(VecOps ops) {
  ops->getarray = VecGetArray_OpenCL;
  ops->getarrayread = VecGetArrayRead_OpenCL;
  ops->getarraywrite = VecGetArrayWrite_OpenCL;
  ops->restorearray = VecRestoreArray_OpenCL;
  ops->restorearrayread = VecRestoreArrayRead_OpenCL;
  ops->placearray = VecPlaceArray_OpenCL;
  ops->resetarray = VecResetArray_OpenCL;
  ops->replacearray = VecReplaceArray_OpenCL;
}
