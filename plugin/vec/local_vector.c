// A local vector shows a rank's part of another Vec, and shares both of its copies.
#include "plugin/petscopencl.h"
#include "plugin/vec/host_access.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

#include <string.h>

static PetscErrorCode VecCreateLocalVector_OpenCL(Vec v, Vec *local) {
  const bool is_named = strstr(((PetscObject)v)->type_name, VECOPENCL);
  PetscInt block;
  PetscFunctionBegin;
  PetscCall(VecGetBlockSize(v, &block));
  PetscCall(VecCreate(PETSC_COMM_SELF, local));
  PetscCall(VecSetSizes(*local, v->map->n, v->map->n));
  PetscCall(VecSetBlockSize(*local, block));
  PetscCall(VecSetType(*local, is_named ? VECSEQOPENCL : VECSEQ));
  if (!VecIsOpenCL(*local)) PetscCall(VecOpenCLAttach(*local));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Block Jacobi makes its local vectors as stock ones with no array, which lose nothing by becoming
// ours.
static PetscErrorCode AdoptIfEmpty(Vec local) {
  PetscBool is_seq;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)local, VECSEQ, &is_seq));
  if (is_seq && !VecIsOpenCL(local) && !VecStockArray(local)) PetscCall(VecOpenCLAttach(local));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Show(Vec v, Vec local, ocl_access access) {
  VecState *state;
  ocl_vector data;
  void *array;
  PetscFunctionBegin;
  PetscCall(AdoptIfEmpty(local));
  if (VecIsOpenCL(local)) {
    PetscCall(VecGetData(v, &data));
    PetscCall(VecStateGet(local, &state));
    PetscCheck(!state->hidden.array, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "The local vector is in use: restore it, or reset its array, first");
    state->hidden = state->data;
    state->data = ocl_vector_share(data, 0, data.length);
  } else {
    PetscCall(VecOpenHostArray(v, access, &array));
    PetscCall(VecPlaceArray(local, array));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StopShowing(Vec v, Vec local, ocl_access access) {
  VecState *state;
  PetscFunctionBegin;
  if (VecIsOpenCL(local)) {
    PetscCall(VecStateGet(local, &state));
    PetscCheck(state->hidden.array, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "The local vector was not got from this vector");
    VecStateUnhide(state);
  } else {
    PetscCall(VecResetArray(local));
    PetscCall(VecCloseHostArray(v, access));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetLocalVector_OpenCL(Vec v, Vec local) {
  return Show(v, local, OCL_READ_WRITE);
}

static PetscErrorCode VecGetLocalVectorRead_OpenCL(Vec v, Vec local) {
  return Show(v, local, OCL_READ);
}

static PetscErrorCode VecRestoreLocalVector_OpenCL(Vec v, Vec local) {
  return StopShowing(v, local, OCL_READ_WRITE);
}

static PetscErrorCode VecRestoreLocalVectorRead_OpenCL(Vec v, Vec local) {
  return StopShowing(v, local, OCL_READ);
}

void VecInstallLocalVectors(VecOps ops) {
  ops->createlocalvector = VecCreateLocalVector_OpenCL;
  ops->getlocalvector = VecGetLocalVector_OpenCL;
  ops->getlocalvectorread = VecGetLocalVectorRead_OpenCL;
  ops->restorelocalvector = VecRestoreLocalVector_OpenCL;
  ops->restorelocalvectorread = VecRestoreLocalVectorRead_OpenCL;
}
