// MatTranspose(), as an assembly from the matrix's own entries with their coordinates swapped.
#include "plugin/mat/assembly/entries.h"
#include "plugin/mat/assembly/fill.h"
#include "plugin/mat/operations.h"

static PetscErrorCode SetPattern(Mat A, DistributedRows rows, Mat T) {
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  list = (ocl_coo_list){.count = DistributedEntries(rows), .index_bytes = sizeof(int64_t)};
  PetscCallOpenCL(ocl_coo_list_acquire(&list));
  PetscCall(
      MatListEntries(A, rows, 0, &(ocl_coo_list){.rows = list.columns, .columns = list.rows}));
  PetscCall(MatFillCreate(T, FILL_OF_TRANSPOSE, MatAssemblyTarget(T), &list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Mat A, DistributedRows rows, Mat *T) {
  PetscInt row_block, column_block;
  PetscFunctionBegin;
  PetscCall(MatGetBlockSizes(A, &row_block, &column_block));
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), T));
  PetscCall(MatSetSizes(*T, A->cmap->n, A->rmap->n, A->cmap->N, A->rmap->N));
  PetscCall(MatSetBlockSizes(*T, column_block, row_block));
  PetscCall(MatSetType(*T, ((PetscObject)A)->type_name));
  PetscCall(PetscLayoutSetUp((*T)->rmap));
  PetscCall(PetscLayoutSetUp((*T)->cmap));
  PetscCall(SetPattern(A, rows, *T));
  // As stock's does, a sequential transpose takes new entries.
  if (!rows.halo) PetscCall(MatSetOption(*T, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetValues(Mat A, DistributedRows rows, Mat T) {
  MatFill *fill;
  OCL_SCRATCH(joined);
  PetscFunctionBegin;
  if (rows.halo) {
    PetscCallOpenCL(ocl_buffer_acquire(DistributedEntries(rows) * sizeof(PetscScalar), &joined));
    PetscCall(MatListValues(rows, 0, joined));
  }
  PetscCall(MatFillGet(T, FILL_OF_TRANSPOSE, &fill));
  PetscCall(MatFillAndAssemble(T, fill, rows.halo ? joined : rows.diagonal->csr.value));
  PetscCall(MatStoreGetVersions(A, &fill->source));
  PetscCall(MatStoreGetVersions(T, &fill->result));
  PetscCall(MatStoreExpect(T, EPILOGUE_OF_TRANSPOSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The device refills only a transpose that it has made, and only while neither pattern has changed.
// All else is left to stock.
static PetscErrorCode CanReuse(Mat A, Mat T, bool *can) {
  bool has_changed = true;
  MatFill *fill;
  PetscFunctionBegin;
  PetscCall(MatFillGet(T, FILL_OF_TRANSPOSE, &fill));
  if (fill) PetscCall(MatStoreHasChanged(A, MAT_CHANGED_PATTERN, fill->source, &has_changed));
  if (!has_changed)
    PetscCall(MatStoreHasChanged(T, MAT_CHANGED_PATTERN, fill->result, &has_changed));
  *can = !has_changed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TransposeOnDevice(Mat A, MatReuse reuse, Mat *result) {
  DistributedRows rows;
  SCRATCH_MAT(fresh);
  PetscFunctionBegin;
  PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  if (reuse != MAT_REUSE_MATRIX) PetscCall(Create(A, rows, &fresh));
  PetscCall(SetValues(A, rows, fresh ? fresh : *result));
  if (reuse == MAT_INPLACE_MATRIX) PetscCall(MatBecome(A, &fresh));
  if (reuse == MAT_INITIAL_MATRIX) *result = fresh;
  fresh = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatTranspose_AIJOpenCL(Mat A, MatReuse reuse, Mat *result) {
  bool on_device = false;
  PetscFunctionBegin;
  PetscCall(MatRunsOnDevice(A, &on_device));
  if (on_device && reuse == MAT_REUSE_MATRIX) PetscCall(CanReuse(A, *result, &on_device));
  PetscCall((on_device ? TransposeOnDevice : MatFamilyOf(A)->stock.transpose)(A, reuse, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallTranspose(MatFamily *family) {
  family->ours.transpose = MatTranspose_AIJOpenCL;
}
