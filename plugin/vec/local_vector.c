// A local vector shows a rank's part of another Vec, and shares both of its copies.
#include "plugin/petscopencl.h"
#include "plugin/vec/state.h"

static PetscErrorCode VecCreateLocalVector_OpenCL(Vec v, Vec *local) {
  PetscInt block;
  PetscFunctionBegin;
  PetscCall(VecGetBlockSize(v, &block));
  PetscCall(VecCreate(PETSC_COMM_SELF, local));
  PetscCall(VecSetSizes(*local, v->map->n, v->map->n));
  PetscCall(VecSetBlockSize(*local, block));
  PetscCall(VecSetType(*local, VECSEQOPENCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Show(Vec v, Vec local, ocl_access access) {
  VecState *state = VecStateOf(local);
  PetscScalar *array;
  PetscFunctionBegin;
  if (state) {
    const ocl_vector data = VecStateOf(v)->data;
    PetscCheck(!state->hidden.array, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "The local vector is in use: restore it, or reset its array, first");
    state->hidden = state->data;
    state->data = ocl_vector_share(data, 0, data.length);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (access & OCL_WRITE)
    PetscCall(VecGetArray(v, &array));
  else
    PetscCall(VecGetArrayRead(v, (const PetscScalar **)&array));
  PetscCall(VecPlaceArray(local, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StopShowing(Vec v, Vec local, ocl_access access) {
  VecState *state = VecStateOf(local);
  PetscFunctionBegin;
  if (state) {
    PetscCheck(state->hidden.array, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "The local vector was not got from this vector");
    VecStateUnhide(state);
  } else {
    PetscCall(VecResetArray(local));
    ocl_host_close(VecStateOf(v)->data, access);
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
