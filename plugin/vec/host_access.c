// The hooks through which PETSc and programs reach a Vec's host array. Every operation that we do
// not replace comes this way too.
#include "plugin/report/host_work.h"
#include "plugin/vec/aliases.h"

VecDeferral vec_deferral;
int vec_running_solves;

PetscErrorCode VecOpenHostArray(Vec v, ocl_access access, void **array) {
  ocl_vector data;
  PetscFunctionBegin;
  PetscCall(VecGetData(v, &data));
  if (ocl_host_open_costs(data, access)) HostWorkBegin(v, HOST_NO_KERNEL, data.length);
  PetscCallOpenCL(ocl_host_open(data, access, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecCloseHostArray(Vec v, ocl_access access) {
  ocl_vector data;
  PetscFunctionBegin;
  PetscCall(VecGetData(v, &data));
  ocl_host_close(data, access);
  HostWorkEnd(v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Lend(Vec v, ocl_access access, void **array) {
  PetscFunctionBegin;
  PetscCall(VecOpenHostArray(v, access, array));
  PetscCall(VecAliasesWatch(v, access, *array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeBack(Vec v, ocl_access access) {
  PetscFunctionBegin;
  PetscCall(VecAliasesSettle(v));
  PetscCall(VecCloseHostArray(v, access));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetArray_OpenCL(Vec v, PetscScalar *array[]) {
  return Lend(v, OCL_READ_WRITE, (void **)array);
}

// A DM's vectors get written after a request to read: local ones by programs that set boundary
// values, and global ones by PETSc's VecLoad() with MPI-IO. Only the Krylov vectors are trusted.
static ocl_access AccessOfReader(Vec v) {
  PetscObject dm = NULL;
  if (PetscObjectQuery((PetscObject)v, "__PETSc_dm", &dm)) return OCL_READ_WRITE;
  const bool is_local = dm && dm->comm != ((PetscObject)v)->comm;
  return is_local || (dm && vec_running_solves == 0) ? OCL_READ_WRITE : OCL_READ;
}

static PetscErrorCode VecGetArrayRead_OpenCL(Vec v, const PetscScalar *array[]) {
  return Lend(v, AccessOfReader(v), (void **)array);
}

static PetscErrorCode VecRestoreArray_OpenCL(Vec v, PETSC_UNUSED PetscScalar *array[]) {
  return TakeBack(v, OCL_READ_WRITE);
}

static PetscErrorCode VecRestoreArrayRead_OpenCL(Vec v, PETSC_UNUSED const PetscScalar *array[]) {
  return TakeBack(v, AccessOfReader(v));
}

bool VecIsOpenCL(Vec v) {
  return v->ops->restorearrayread == VecRestoreArrayRead_OpenCL;
}

// A buffer of ours is no pointer that PETSc could use, so the memory is always the host's.
static PetscErrorCode OpenUnlessDeferred(Vec v, ocl_access access, void **array,
                                         PetscMemType *type) {
  if (type) *type = PETSC_MEMTYPE_HOST;
  *array = NULL;
  if (vec_deferral.begins && vec_deferral.begins(v, array, access)) return PETSC_SUCCESS;
  return Lend(v, access, array);
}

static PetscErrorCode CloseUnlessDeferred(Vec v, ocl_access access, const void *array) {
  if (array && vec_deferral.ends && vec_deferral.ends(array, access)) return PETSC_SUCCESS;
  return TakeBack(v, access);
}

static PetscErrorCode VecGetArrayAndMemType_OpenCL(Vec v, PetscScalar *array[],
                                                   PetscMemType *type) {
  return OpenUnlessDeferred(v, OCL_READ_WRITE, (void **)array, type);
}

static PetscErrorCode VecGetArrayReadAndMemType_OpenCL(Vec v, const PetscScalar *array[],
                                                       PetscMemType *type) {
  return OpenUnlessDeferred(v, OCL_READ, (void **)array, type);
}

static PetscErrorCode VecRestoreArrayAndMemType_OpenCL(Vec v, PetscScalar *array[]) {
  return CloseUnlessDeferred(v, OCL_READ_WRITE, array);
}

static PetscErrorCode VecRestoreArrayReadAndMemType_OpenCL(Vec v, const PetscScalar *array[]) {
  return CloseUnlessDeferred(v, OCL_READ, array);
}

// The caller keeps the array and may use it at any time, so the device never runs ahead of it.
static PetscErrorCode VecPlaceArray_OpenCL(Vec v, const PetscScalar array[]) {
  VecState *state = NULL;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  PetscCheck(!state->is_view, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "No array can be placed in a subvector");
  PetscCall(VecFamilyOf(v)->stock.placearray(v, array));
  PetscCall(VecAliasBegin(v, array));
  // A Vec with no array of its own may be placed twice.
  if (!state->hidden.array) state->hidden = ocl_vector_share(state->data, 0, state->data.length);
  PetscCall(VecStateWrapStockArray(v, state, OCL_ALWAYS_OPEN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecResetArray_OpenCL(Vec v) {
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  PetscCall(VecFamilyOf(v)->stock.resetarray(v));
  PetscCall(VecAliasEnd(v));
  state->is_placed = false;
  if (!state->hidden.array || !*(PetscScalar **)v->data) {
    ocl_vector_release(&state->hidden);
    PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_VALUES));
  } else {
    VecStateUnhide(state);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecReplaceArray_OpenCL(Vec v, const PetscScalar array[]) {
  void *own = NULL;
  VecState *state = NULL;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  if (state->is_view) { // as VecLoad() does with HDF5; the values belong in the parent
    PetscCall(VecOpenHostArray(v, OCL_WRITE, &own));
    PetscCall(PetscArraycpy((PetscScalar *)own, array, v->map->n));
    PetscCall(VecCloseHostArray(v, OCL_WRITE));
    PetscCall(PetscFree(array));
  } else {
    PetscCall(VecFamilyOf(v)->stock.replacearray(v, array));
    PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// There is no write-only access. On a stock Vec such an array holds the old values, and callers
// count on that, PCHYPRE and PETSc's own tutorials among them.
void VecInstallHostAccess(VecOps ops) {
  ops->getarray = VecGetArray_OpenCL;
  ops->getarrayread = VecGetArrayRead_OpenCL;
  ops->restorearray = VecRestoreArray_OpenCL;
  ops->restorearrayread = VecRestoreArrayRead_OpenCL;
  ops->getarrayandmemtype = VecGetArrayAndMemType_OpenCL;
  ops->getarrayreadandmemtype = VecGetArrayReadAndMemType_OpenCL;
  ops->restorearrayandmemtype = VecRestoreArrayAndMemType_OpenCL;
  ops->restorearrayreadandmemtype = VecRestoreArrayReadAndMemType_OpenCL;
  ops->placearray = VecPlaceArray_OpenCL;
  ops->resetarray = VecResetArray_OpenCL;
  ops->replacearray = VecReplaceArray_OpenCL;
}
