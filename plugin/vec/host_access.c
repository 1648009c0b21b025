#include "plugin/vec/host_access.h"

#include "plugin/residency/scope.h"
#include "plugin/residency/vec_loans.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

static VecDeferral registered_deferral;

void VecRegisterDeferral(VecDeferral deferral) {
  registered_deferral = deferral;
}

static PetscErrorCode Lend(Vec v, bool is_read_only, ocl_access access, void **array) {
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  ForecastNoteUse(&state->history, true);
  PetscCall(VecLoanBegin(v, state->data, is_read_only, access, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// `array` is the address of the caller's pointer, and may be NULL.
static PetscErrorCode TakeBack(Vec v, bool is_read_only, const PetscScalar *const array[]) {
  ocl_vector data;
  PetscFunctionBegin;
  PetscCall(VecGetData(v, &data));
  PetscCall(VecLoanEnd(v, data, is_read_only, array ? *array : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOpenHostArray(Vec v, ocl_access access, void **array) {
  return Lend(v, access == OCL_READ, access, array);
}

PetscErrorCode VecCloseHostArray(Vec v, ocl_access access) {
  return TakeBack(v, access == OCL_READ, NULL);
}

static PetscErrorCode VecGetArray_OpenCL(Vec v, PetscScalar *array[]) {
  return Lend(v, false, OCL_READ_WRITE, (void **)array);
}

// A DM's vectors get written after a request to read: local ones by programs that set boundary
// values, and global ones by PETSc's VecLoad() with MPI-IO. Only the Krylov vectors are trusted.
static PetscErrorCode VecGetArrayRead_OpenCL(Vec v, const PetscScalar *array[]) {
  PetscObject dm = NULL;
  PetscFunctionBegin;
  PetscCall(ObjectGetDM((PetscObject)v, &dm));
  const bool may_be_written = dm && (dm->comm != ((PetscObject)v)->comm || !IsWithinSolve());
  PetscCall(Lend(v, true, may_be_written ? OCL_READ_WRITE : OCL_READ, (void **)array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecRestoreArray_OpenCL(Vec v, PetscScalar *array[]) {
  return TakeBack(v, false, (const PetscScalar **)array);
}

static PetscErrorCode VecRestoreArrayRead_OpenCL(Vec v, const PetscScalar *array[]) {
  return TakeBack(v, true, array);
}

// A buffer of ours is no pointer that PETSc could use, so the memory is always the host's.
static PetscErrorCode OpenUnlessDeferred(Vec v, ocl_access access, void **array,
                                         PetscMemType *type) {
  if (type) *type = PETSC_MEMTYPE_HOST;
  *array = NULL;
  if (registered_deferral.begins && registered_deferral.begins(v, array, access))
    return PETSC_SUCCESS;
  return VecOpenHostArray(v, access, array);
}

static PetscErrorCode CloseUnlessDeferred(Vec v, ocl_access access,
                                          const PetscScalar *const array[]) {
  if (array && registered_deferral.ends && registered_deferral.ends(array, access))
    return PETSC_SUCCESS;
  return TakeBack(v, access == OCL_READ, array);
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
  return CloseUnlessDeferred(v, OCL_READ_WRITE, (const PetscScalar **)array);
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
  if (!state->hidden.array || !VecStockArray(v)) {
    ocl_vector_release(&state->hidden);
    PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_VALUES));
  } else {
    VecStateUnhide(state);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc will free this array, but until then a program that gave it can go on using it.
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
    PetscCall(VecStateWrapStockArray(
        v, state, VecReplacementIsPetscs() ? OCL_HOLDS_VALUES : OCL_ALWAYS_OPEN));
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
