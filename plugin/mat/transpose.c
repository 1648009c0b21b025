// MatTranspose(), as an assembly from the matrix's own entries with their coordinates swapped.
#include "plugin/mat/entries.h"
#include "plugin/mat/plan.h"

static PetscErrorCode SetPattern(Mat A, DistributedRows rows, Mat T) {
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  list = (ocl_coo_list){.count = DistributedEntries(rows), .index_bytes = sizeof(int64_t)};
  PetscCallOpenCL(ocl_coo_list_acquire(&list));
  PetscCall(
      MatListEntries(A, rows, 0, &(ocl_coo_list){.rows = list.columns, .columns = list.rows}));
  PetscCall(MatPlanCreate(T, PLAN_OF_TRANSPOSE, MatAssemblyTarget(T), &list));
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
  MatPlan *plan;
  OCL_SCRATCH(joined);
  PetscFunctionBegin;
  if (rows.halo) {
    PetscCallOpenCL(ocl_buffer_acquire(DistributedEntries(rows) * sizeof(PetscScalar), &joined));
    PetscCall(MatListValues(rows, 0, joined));
  }
  PetscCall(MatPlanGet(T, PLAN_OF_TRANSPOSE, &plan));
  PetscCall(MatPlanAssemble(T, plan, rows.halo ? joined : rows.diagonal->csr.value));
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

static PetscErrorCode TransposeOnDevice(Mat A, MatReuse reuse, Mat *result) {
  DistributedRows rows;
  SCRATCH_MAT(fresh);
  PetscFunctionBegin;
  PetscCall(MatGetDeviceRows(A, &rows));
  if (reuse != MAT_REUSE_MATRIX) PetscCall(Create(A, rows, &fresh));
  PetscCall(SetValues(A, rows, fresh ? fresh : *result));
  if (reuse == MAT_INPLACE_MATRIX) PetscCall(MatReplaceInsides(A, &fresh));
  if (reuse == MAT_INITIAL_MATRIX) *result = fresh;
  fresh = NULL;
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
