#include "plugin/petsc/mat_surgery.h"

#include "plugin/petsc/aij_hooks.h"

enum { SHORT_ROW = 128, BATCH = 64 };

typedef struct {
  PetscInt count, rows[BATCH];
} Batch;

static PetscErrorCode InsertRows(Mat block, PetscInt count, const PetscInt rows[],
                                 PetscInt length) {
  return block->ops->setvalues(block, count, rows, length, NULL, NULL, INSERT_VALUES);
}

// Rows of one length share a call, as a call costs more than a row.
static PetscErrorCode InsertByLength(Mat block) {
  const PetscInt *row_start = MatSeqAIJPeek(block).row_start;
  SCRATCH_ARRAY(Batch, waiting);
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(SHORT_ROW, &waiting));
  for (PetscInt row = 0; row < block->rmap->n; row++) {
    const PetscInt length = row_start[row + 1] - row_start[row];
    if (length >= SHORT_ROW) {
      PetscCall(InsertRows(block, 1, &row, length));
      continue;
    }
    Batch *batch = &waiting[length];
    batch->rows[batch->count++] = row;
    if (batch->count < BATCH) continue;
    PetscCall(InsertRows(block, BATCH, batch->rows, length));
    batch->count = 0;
  }
  for (PetscInt length = 1; length < SHORT_ROW; length++)
    PetscCall(InsertRows(block, waiting[length].count, waiting[length].rows, length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// With these two flags, PETSc's insertion of full sorted rows leaves the columns and the values
// alone, and only records the lengths.
PetscErrorCode MatSeqAIJDeclareRowsFull(Mat block) {
  const struct _MatOps ops = *block->ops;
  PetscFunctionBegin;
  PetscCall(MatSetOption(block, MAT_SORTED_FULL, PETSC_TRUE));
  block->was_assembled = block->structure_only = PETSC_TRUE;
  const PetscErrorCode outcome = InsertByLength(block);
  block->was_assembled = block->structure_only = PETSC_FALSE;
  *block->ops = ops;
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An MPI matrix adds up the nonzero states of all its blocks when it is assembled.
PetscErrorCode MatRaiseNonzeroState(Mat A, PetscObjectState before) {
  MatBlocks blocks;
  PetscMPIInt rank;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm((PetscObject)A), &rank));
  PetscCall(MatGetBlocks(A, &blocks));
  if (rank == 0) blocks.diagonal->nonzerostate = before + 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatReplaceInsides(Mat A, Mat *given) {
  Mat fresh = *given;
  const PetscObject from = (PetscObject)A, to = (PetscObject)fresh;
  PetscFunctionBegin;
  if (from->name) PetscCall(PetscObjectSetName(to, from->name));
  PetscCall(PetscObjectSetOptionsPrefix(to, from->prefix));
  PetscCall(PetscObjectListDuplicate(from->olist, &to->olist));
  PetscCall(PetscFunctionListDuplicate(from->qlist, &to->qlist));
  *fresh->ops = *A->ops;
  fresh->product = A->product;
  A->product = NULL;
  *given = NULL;
  PetscCall(MatHeaderReplace(A, &fresh));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatMultHermitianAsStock(Mat A, const struct _MatOps *stock, Vec x, Vec addend,
                                       Vec z) {
  const struct _MatOps before = *A->ops;
  A->ops->multhermitiantranspose = stock->multhermitiantranspose;
  A->ops->multhermitiantransposeadd = stock->multhermitiantransposeadd;
  const PetscErrorCode outcome =
      addend ? MatMultHermitianTransposeAdd(A, x, addend, z) : MatMultHermitianTranspose(A, x, z);
  A->ops->multhermitiantranspose = before.multhermitiantranspose;
  A->ops->multhermitiantransposeadd = before.multhermitiantransposeadd;
  return outcome;
}
