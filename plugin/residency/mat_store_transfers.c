// The device copies of matrices whose host arrays are always valid.
#include "kernels/runtime/transfer.h"
#include "kernels/sparse/tiling.h"
#include "plugin/options.h"
#include "plugin/report/host_work.h"
#include "plugin/residency/device.h"
#include "plugin/residency/mat_store.h"
#include "plugin/residency/store_record.h"

static PetscErrorCode GetCurrentStore(Mat block, MatStore **store) {
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  PetscCall(StoreGet(block, store));
  PetscCall(StoreLookAtBlock(block, *store));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HasPattern(const MatStore *store) {
  return store->on_device.pattern == store->versions.pattern;
}

static bool HasValues(const MatStore *store) {
  return store->on_device.values == store->versions.values;
}

static void TakePattern(MatStore *store, ocl_csr *csr) {
  ocl_matrix_take_pattern(&store->sparse, csr, PluginOptionsGet()->spmv);
  store->on_device = (MatVersions){.pattern = store->versions.pattern};
}

static void NoteValuesOnDevice(MatStore *store) {
  ocl_matrix_note_new_values(&store->sparse);
  store->on_device.values = store->versions.values;
}

// The device has every entry of a BAIJ matrix's blocks in one CSR.
static PetscErrorCode UploadPattern(MatStore *store) {
  static const PetscInt no_rows = 0;
  const MatArrays *host = &store->seen.arrays;
  const size_t size = host->block_size;
  const ocl_host_pattern pattern = {.rows = host->rows,
                                    .columns = host->columns,
                                    .entries = host->entries,
                                    .index_bytes = sizeof(PetscInt),
                                    .row_start = host->rows ? host->row_start : &no_rows,
                                    .column = host->column};
  OCL_SCRATCH_CSR(given);
  OCL_SCRATCH_CSR(expanded);
  PetscFunctionBegin;
  PetscCall(StoreReleaseDevice(store));
  PetscCallOpenCL(ocl_csr_upload_pattern(&given, &pattern));
  if (size > 1) PetscCallOpenCL(ocl_expand_pattern(&given, (ocl_tile){size, size}, &expanded));
  TakePattern(store, size > 1 ? &expanded : &given);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status upload_sparse_values(MatStore *store) {
  const MatArrays *host = &store->seen.arrays;
  return host->block_size > 1
             ? ocl_upload_block_values(host->values, host->block_size, &store->sparse.csr)
             : ocl_csr_upload_values(&store->sparse.csr, host->values);
}

static ocl_status upload_dense_values(MatStore *store) {
  const MatArrays *host = &store->seen.arrays;
  const size_t bytes = host->rows * sizeof(PetscScalar);
  const size_t run = host->column_step == host->rows ? host->columns : 1;
  OCL_TRY(ocl_buffer_acquire(bytes * host->columns, &store->values));
  for (size_t j = 0; host->rows && j < host->columns; j += run)
    OCL_TRY(ocl_upload(OCL_CARGO_VALUES, store->values, j * bytes,
                       host->values + j * host->column_step, run * bytes));
  return OCL_OK;
}

static PetscErrorCode UpdateValues(Mat block, MatStore *store, ocl_status upload(MatStore *)) {
  const MatArrays *host = &store->seen.arrays;
  PetscFunctionBegin;
  if (HasValues(store)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(store->policy != MAT_STORE_DEVICE_ONLY, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: the matrix has lost its values in an earlier failure. Set the solver "
             "up again");
  PetscCheck(host->values || !host->value_count, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix has a structure only, and no values");
  if (store->was_exposed && store->on_device.values)
    HostWorkBegin(block, HOST_OPEN_MATRIX, host->value_count);
  store->on_device.values = 0;
  PetscCallOpenCL(upload(store));
  HostWorkEnd(block);
  NoteValuesOnDevice(store);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateSparse(Mat block, ocl_access access, MatStore **store) {
  PetscFunctionBegin;
  PetscCall(GetCurrentStore(block, store));
  if (!HasPattern(*store)) PetscCall(UploadPattern(*store));
  if (access & OCL_READ) PetscCall(UpdateValues(block, *store, upload_sparse_values));
  if (access & OCL_WRITE) (*store)->on_device.values = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateHalo(Mat A, Mat off_diagonal, Halo **halo) {
  SCRATCH_ARRAY(PetscInt, ghosts);
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(StoreGet(A, &store));
  if (store->on_device.ghosts != store->versions.ghosts) {
    PetscCall(StoreReleaseDevice(store));
    PetscCall(MatCreateGhostList(A, &ghosts));
    PetscCall(HaloCreate(A->cmap, off_diagonal->cmap->n, ghosts, &store->halo));
    store->on_device.ghosts = store->versions.ghosts;
  }
  *halo = store->halo;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreGetDevice(Mat A, ocl_access access, DistributedRows *rows) {
  MatBlocks blocks;
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(MatStoreUpdateBlocks(A));
  PetscCall(MatGetBlocks(A, &blocks));
  PetscCall(UpdateSparse(blocks.diagonal, access, &store));
  *rows = (DistributedRows){.diagonal = &store->sparse};
  if (!blocks.off_diagonal) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(UpdateSparse(blocks.off_diagonal, access, &store));
  rows->off_diagonal = &store->sparse;
  PetscCall(UpdateHalo(A, blocks.off_diagonal, &rows->halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreGetDeviceBlock(Mat A, ocl_matrix **block, MatVersions *versions) {
  MatBlocks blocks;
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(MatStoreUpdateBlocks(A));
  PetscCall(MatGetBlocks(A, &blocks));
  PetscCall(UpdateSparse(blocks.diagonal, OCL_READ, &store));
  *block = &store->sparse;
  if (versions) *versions = store->versions;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreGetDeviceDense(Mat A, ocl_dense *dense) {
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(GetCurrentStore(A, &store));
  PetscCall(UpdateValues(A, store, upload_dense_values));
  *dense = ocl_dense_by_columns(store->values, 0, (size_t)A->rmap->n, (size_t)A->cmap->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreTakePattern(Mat block, ocl_csr *csr) {
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(StoreGet(block, &store));
  PetscCallOpenCL(ocl_csr_acquire_values(csr));
  PetscCall(StoreSign(block, store));
  StoreAdvance(store, MAT_CHANGED_PATTERN);
  store->whole_pattern = (PatternPrint){.nonzero_state = block->nonzerostate};
  TakePattern(store, csr);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// New values go straight to the device's copy, if that has the pattern.
static ocl_buffer WrittenBuffer(const MatStore *store) {
  return HasPattern(store) ? store->sparse.csr.value : store->values;
}

static PetscErrorCode GetBlockValues(Mat block, ocl_access access, ocl_buffer *values) {
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(GetCurrentStore(block, &store));
  const MatArrays *host = &store->seen.arrays;
  const size_t bytes = host->value_count * sizeof(PetscScalar);
  const bool needs_upload = access & OCL_READ && !HasValues(store);
  store->on_device.values = 0;
  if (!HasPattern(store)) PetscCallOpenCL(ocl_buffer_acquire(bytes, &store->values));
  *values = WrittenBuffer(store);
  if (needs_upload) PetscCallOpenCL(ocl_upload(OCL_CARGO_VALUES, *values, 0, host->values, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreGetValues(Mat A, ocl_access access, ocl_buffer values[2]) {
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(MatStoreUpdateBlocks(A));
  PetscCall(MatGetBlocks(A, &blocks));
  PetscCall(GetBlockValues(blocks.diagonal, access, &values[0]));
  if (blocks.off_diagonal) PetscCall(GetBlockValues(blocks.off_diagonal, access, &values[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Through PETSc's own calls, so that it forgets what it has derived from the old values.
static PetscErrorCode WriteThrough(Mat block) {
  PetscScalar *values;
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(StoreGet(block, &store));
  PetscCall(MatSeqAIJGetArray(block, &values));
  const ocl_status status = ocl_download(OCL_CARGO_VALUES, values, WrittenBuffer(store), 0,
                                         store->seen.arrays.value_count * sizeof *values);
  PetscCall(MatSeqAIJRestoreArray(block, &values));
  ocl_buffer_release(&store->values);
  PetscCallOpenCL(status);
  PetscCall(StoreSign(block, store));
  StoreAdvance(store, MAT_CHANGED_VALUES);
  if (HasPattern(store)) NoteValuesOnDevice(store);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreRestoreValues(Mat A) {
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(A, &blocks));
  PetscCall(WriteThrough(blocks.diagonal));
  if (blocks.off_diagonal) PetscCall(WriteThrough(blocks.off_diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}
