#include "kernels/runtime/transfer.h"
#include "plugin/dense/dense.h"
#include "plugin/petsc/attachment.h"
#include "plugin/residency/device.h"

#include <petsc/private/matimpl.h>

static const char mirror_key[] = "petsc-opencl dense";

typedef struct {
  ocl_buffer values;
  PetscObjectId id; // 0 until it has values
  PetscObjectState state, outer_state;
} Mirror;

static PetscErrorCode MirrorDestroy(void *mirror) {
  ocl_buffer_release(&((Mirror *)mirror)->values);
  return PetscFree(mirror);
}

static PetscErrorCode MirrorGet(Mat A, Mirror **mirror) {
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, mirror_key, mirror));
  if (*mirror) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(mirror));
  PetscCall(AttachmentSet((PetscObject)A, mirror_key, *mirror, MirrorDestroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Upload(Mat A, ocl_buffer *buffer) {
  const size_t rows = (size_t)A->rmap->n, columns = (size_t)A->cmap->n,
               bytes = rows * sizeof(PetscScalar);
  const PetscScalar *values;
  PetscInt step;
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  PetscCallOpenCL(ocl_buffer_acquire(bytes * columns, buffer));
  PetscCall(MatDenseGetLDA(A, &step));
  const size_t run = (size_t)step == rows ? columns : 1;
  PetscCall(MatDenseGetArrayRead(A, &values));
  ocl_status status = OCL_OK;
  for (size_t j = 0; status == OCL_OK && rows && j < columns; j += run)
    status =
        ocl_upload(OCL_CARGO_VALUES, *buffer, j * bytes, values + j * (size_t)step, run * bytes);
  PetscCall(MatDenseRestoreArrayRead(A, &values));
  PetscCallOpenCL(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDeviceDense(Mat A, ocl_dense *dense) {
  PetscObject object = (PetscObject)A;
  Mirror *mirror;
  PetscFunctionBegin;
  PetscCall(MirrorGet(A, &mirror));
  if (mirror->id != object->id || mirror->state != object->state) {
    mirror->id = 0;
    PetscCall(Upload(A, &mirror->values));
    mirror->id = object->id;
    mirror->state = object->state;
  }
  *dense = ocl_dense_by_columns(mirror->values, 0, (size_t)A->rmap->n, (size_t)A->cmap->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatFollowOwnerOfDense(Mat A, PetscObjectState state) {
  Mirror *mirror;
  PetscFunctionBegin;
  PetscCall(MirrorGet(A, &mirror));
  if (mirror->outer_state != state) mirror->id = 0;
  mirror->outer_state = state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatDropDeviceDense(Mat A) {
  return AttachmentDrop((PetscObject)A, mirror_key);
}
