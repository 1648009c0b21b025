// MatTranspose(), as an assembly from the matrix's own entries with their coordinates swapped.
#include "kernels/runtime/transfer.h"
#include "plugin/mat/plan.h"

static PetscErrorCode UploadGhosts(Mat A, ocl_buffer *on_device) {
  const PetscInt *ghosts;
  Mat off_diagonal;
  int64_t *wide;
  PetscFunctionBegin;
  PetscCall(MatMPIAIJGetSeqAIJ(A, NULL, &off_diagonal, &ghosts));
  const size_t count = (size_t)off_diagonal->cmap->n;
  PetscCall(PetscMalloc1(count, &wide));
  for (size_t i = 0; i < count; i++) wide[i] = ghosts[i];
  PetscCallOpenCL(ocl_upload_new(OCL_CARGO_OTHER, on_device, wide, count * sizeof *wide));
  PetscCall(PetscFree(wide));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetPattern(Mat A, DistributedRows rows, Mat T) {
  const AssemblyTarget target = MatAssemblyTarget(T);
  const ocl_coo_frame frame = AssemblyFrame(target);
  OCL_SCRATCH_LIST(list);
  OCL_SCRATCH(ghosts);
  PetscFunctionBegin;
  list = (ocl_coo_list){.count = DistributedEntries(rows), .index_bytes = sizeof(int64_t)};
  PetscCallOpenCL(ocl_coo_list_acquire(&list));
  PetscCallOpenCL(ocl_coo_list_transposed(&frame, &rows.diagonal->csr, ghosts, 0, &list));
  if (rows.halo) {
    PetscCall(UploadGhosts(A, &ghosts));
    PetscCallOpenCL(ocl_coo_list_transposed(&frame, &rows.off_diagonal->csr, ghosts,
                                            rows.diagonal->csr.entries, &list));
  }
  PetscCall(MatPlanCreate(T, PLAN_OF_TRANSPOSE, target, &list));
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
  const ocl_csr *diagonal = &rows.diagonal->csr;
  const size_t bytes = diagonal->entries * sizeof(PetscScalar);
  MatPlan *plan;
  OCL_SCRATCH(joined);
  PetscFunctionBegin;
  if (rows.halo) {
    const size_t all = DistributedEntries(rows) * sizeof(PetscScalar);
    PetscCallOpenCL(ocl_buffer_acquire(all, &joined));
    PetscCallOpenCL(ocl_buffer_copy(diagonal->value, joined, 0, bytes));
    PetscCallOpenCL(ocl_buffer_copy(rows.off_diagonal->csr.value, joined, bytes, all - bytes));
  }
  PetscCall(MatPlanGet(T, PLAN_OF_TRANSPOSE, &plan));
  PetscCall(MatPlanSetValues(T, plan, rows.halo ? joined : diagonal->value, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(T, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(T, MAT_FINAL_ASSEMBLY));
  PetscCall(MatExpectStateRise(T)); // in MatTranspose()
  PetscCall(MatGetPatternKey(A, &plan->source));
  PetscCall(MatGetPatternKey(T, &plan->result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock takes a result that we did not make, and decides what a change of pattern means.
static PetscErrorCode CanReuse(Mat A, Mat T, bool *can) {
  PatternKey source, result;
  MatPlan *plan;
  PetscFunctionBegin;
  PetscCall(MatPlanGet(T, PLAN_OF_TRANSPOSE, &plan));
  *can = plan != NULL;
  if (!plan) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetPatternKey(A, &source));
  PetscCall(MatGetPatternKey(T, &result));
  *can = PatternKeysMatch(source, plan->source) && PatternKeysMatch(result, plan->result);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// With what the program has given the matrix. Not every PETSc exports MatHeaderMerge().
static PetscErrorCode Replace(Mat A, Mat T) {
  const PetscObject old = (PetscObject)A, fresh = (PetscObject)T;
  PetscFunctionBegin;
  if (old->name) PetscCall(PetscObjectSetName(fresh, old->name));
  PetscCall(PetscObjectSetOptionsPrefix(fresh, old->prefix));
  PetscCall(PetscObjectListDuplicate(old->olist, &fresh->olist));
  *T->ops = *A->ops;
  // The matrix goes on from its old state, which would mislead the mirrors.
  PetscCall(MatPlansDrop(T));
  PetscCall(MatOpenCLStateDrop(T));
  PetscCall(MatHeaderReplace(A, &T));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TransposeOnDevice(Mat A, MatReuse reuse, Mat *result) {
  Mat T = reuse == MAT_REUSE_MATRIX ? *result : NULL;
  DistributedRows rows;
  PetscFunctionBegin;
  PetscCall(MatGetDeviceRows(A, &rows));
  if (!T) PetscCall(Create(A, rows, &T));
  PetscCall(SetValues(A, rows, T));
  if (reuse == MAT_INPLACE_MATRIX)
    PetscCall(Replace(A, T));
  else
    *result = T;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Transpose(Mat A, const MatFamily *family, MatReuse reuse, Mat *result) {
  bool on_device = false;
  PetscFunctionBegin;
  if (!A->structure_only) PetscCall(MatRunsOnDevice(A, &on_device));
  if (on_device && reuse == MAT_REUSE_MATRIX) PetscCall(CanReuse(A, *result, &on_device));
  PetscCall((on_device ? TransposeOnDevice : family->stock.transpose)(A, reuse, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatTranspose_SeqAIJOpenCL(Mat A, MatReuse reuse, Mat *result) {
  return Transpose(A, MatFamilyLike(A, false), reuse, result);
}

static PetscErrorCode MatTranspose_MPIAIJOpenCL(Mat A, MatReuse reuse, Mat *result) {
  return Transpose(A, MatFamilyLike(A, true), reuse, result);
}

void MatInstallTranspose(MatOps ops, bool is_mpi) {
  ops->transpose = OF_FAMILY(MatTranspose);
}
