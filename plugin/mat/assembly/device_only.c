#include "plugin/mat/assembly/device_only.h"

#include "kernels/runtime/transfer.h"
#include "plugin/mat/assembly/host_pattern.h"
#include "plugin/mat/mat.h"
#include "plugin/petsc/attachment.h"

static PetscErrorCode FetchPattern(Mat A, const ocl_csr *csr) {
  PetscFunctionBegin;
  PetscCall(MatSetHostPattern(A, &(ocl_coo_pattern){.own = *csr}, 1));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// This writes through PETSc's own calls, so that PETSc forgets what it has derived from the old
// values.
static PetscErrorCode FetchValues(Mat A, const ocl_csr *csr) {
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetArray(A, &values));
  const ocl_status status =
      ocl_download(OCL_CARGO_VALUES, values, csr->value, 0, csr->entries * sizeof *values);
  PetscCall(MatSeqAIJRestoreArray(A, &values));
  PetscCallOpenCL(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A transfer raises no state. The pattern is fetched again if its first fetch has failed.
static PetscErrorCode Fetch(Mat A) {
  static const char key[] = "petsc-opencl pattern on the host";
  const PetscObjectState state = ((PetscObject)A)->state, nonzero_state = A->nonzerostate;
  bool has_pattern = false;
  ocl_matrix *matrix;
  PetscFunctionBegin;
  PetscCall(MatStoreGetDeviceBlock(A, &matrix, NULL));
  PetscCall(AttachmentGetFlag((PetscObject)A, key, &has_pattern));
  if (!has_pattern) PetscCall(FetchPattern(A, &matrix->csr));
  PetscCall(AttachmentSetFlag((PetscObject)A, key, true));
  PetscCall(FetchValues(A, &matrix->csr));
  ((PetscObject)A)->state = state;
  A->nonzerostate = nonzero_state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatDeviceOnlyTakeRows(Mat A, ocl_csr *csr) {
  PetscFunctionBegin;
  PetscCall(PetscLayoutSetUp(A->rmap));
  PetscCall(PetscLayoutSetUp(A->cmap));
  A->preallocated = A->assembled = PETSC_TRUE;
  PetscCall(MatStoreKeepOnDevice(A, Fetch));
  PetscCall(MatStoreTakePattern(A, csr));
  PetscCall(MatStoreDeviceFilled(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatIsDeviceOnly(Mat A, bool *is_device_only) {
  MatStorePolicy policy;
  PetscFunctionBegin;
  PetscCall(MatStoreGetPolicy(A, &policy));
  *is_device_only = policy == MAT_STORE_DEVICE_ONLY;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatDeviceOnlyGetValues(Mat A, ocl_buffer *values) {
  DistributedRows rows;
  PetscFunctionBegin;
  PetscCall(MatStoreOutdate(A));
  PetscCall(MatStoreGetDevice(A, OCL_WRITE, &rows));
  *values = rows.diagonal->csr.value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatDeviceOnlyRestoreValues(Mat A) {
  PetscFunctionBegin;
  PetscCall(MatStoreDeviceFilled(A));
  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
