#include "plugin/mat/assembly/fill.h"

#include "kernels/runtime/transfer.h"
#include "plugin/mat/assembly/host_pattern.h"
#include "plugin/petsc/aij_hooks.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/mat_surgery.h"
#include "plugin/petsc/ranks.h"

static const char *const fill_keys[FILL_KINDS] = {
    [FILL_OF_COO] = "petsc-opencl COO", [FILL_OF_TRANSPOSE] = "petsc-opencl transpose"};

AssemblyTarget MatAssemblyTarget(Mat A) {
  return (AssemblyTarget){
      .comm = PetscObjectComm((PetscObject)A), .rows = A->rmap, .columns = A->cmap};
}

PetscErrorCode MatFillAnalyse(AssemblyTarget target, ocl_coo_list *list, MatFill *fill,
                              ocl_coo_pattern *pattern) {
  PetscFunctionBegin;
  PetscCall(AssemblyCreate(target, list, &fill->assembly, pattern));
  fill->entries[0] = pattern->own.entries;
  fill->entries[1] = pattern->other_entries;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatFillOutgrows(Mat A, const MatFill *fill, size_t entries, bool *outgrows) {
  PetscFunctionBegin;
  *outgrows = fill->entries[0] + fill->entries[1] > entries;
  PetscCall(HoldsOnAnyRank((PetscObject)A, outgrows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The off-diagonal block's columns are numbered anew when it is assembled, so only the diagonal
// block can keep the pattern that the device already has.
PetscErrorCode MatTakePattern(Mat A, ocl_coo_pattern *pattern) {
  const ocl_coo_frame frame = AssemblyFrame(MatAssemblyTarget(A));
  const PetscObjectState before = A->nonzerostate;
  bool belongs = false;
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(MatFillsDrop(A));
  PetscCall(MatSetHostPattern(A, pattern, ocl_coo_blocks(&frame)));
  PetscCall(MatRaiseNonzeroState(A, before));
  PetscCall(MatStoreHostChanged(A, MAT_CHANGED_PATTERN));
  PetscCall(MatBelongsOnDevice(A, &belongs));
  PetscCall(MatGetBlocks(A, &blocks));
  if (belongs) PetscCall(MatStoreTakePattern(blocks.diagonal, &pattern->own));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEntries(Mat block, size_t entries) {
  const PetscInt rows = block->rmap->n;
  PetscFunctionBegin;
  PetscCheck(rows == 0 || (size_t)MatSeqAIJPeek(block).row_start[rows] == entries, PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONGSTATE,
             "The matrix's pattern has changed since MatSetPreallocationCOO(). Call that again");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Without an analysis the terms are the values themselves, and may be in their place already.
static ocl_status sum_block(const MatFill *fill, int block, ocl_terms terms, bool adds,
                            ocl_buffer sums) {
  const size_t first = block ? fill->entries[0] : 0, entries = fill->entries[block];
  if (fill->assembly.runs.order.mem)
    return ocl_sum_runs(fill->assembly.runs, first, entries, terms, adds,
                        (ocl_span){.buffer = sums});
  if (terms.leading.mem == sums.mem) return OCL_OK;
  return ocl_buffer_copy(terms.leading, sums, 0, entries * sizeof(PetscScalar));
}

PetscErrorCode MatFillSetValues(Mat A, const MatFill *fill, ocl_buffer given, InsertMode mode) {
  const bool adds = mode != INSERT_VALUES;
  ocl_buffer values[2];
  MatBlocks blocks;
  ocl_terms terms;
  OCL_SCRATCH(received);
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(A, &blocks));
  PetscCall(AssemblyExchange(&fill->assembly, given, &received, &terms));
  PetscCall(CheckEntries(blocks.diagonal, fill->entries[0]));
  if (blocks.off_diagonal) PetscCall(CheckEntries(blocks.off_diagonal, fill->entries[1]));
  PetscCall(MatStoreGetValues(A, adds ? OCL_READ_WRITE : OCL_WRITE, values));
  for (int block = 0; block < (blocks.off_diagonal ? 2 : 1); block++)
    PetscCallOpenCL(sum_block(fill, block, terms, adds, values[block]));
  PetscCall(MatStoreRestoreValues(A));
  PetscCall(MatStoreExpect(A, EPILOGUE_OF_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatFillAndAssemble(Mat A, const MatFill *fill, ocl_buffer given) {
  PetscFunctionBegin;
  PetscCall(MatFillSetValues(A, fill, given, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatFillRelease(MatFill *fill) {
  (void)AssemblyDestroy(&fill->assembly);
  *fill = (MatFill){0};
}

static PetscErrorCode FillClear(MatFill *fill) {
  MatFillRelease(fill);
  return PETSC_SUCCESS;
}
ATTACHMENT_DESTRUCTOR(DestroyFill, FillClear)

PetscErrorCode MatFillCreate(Mat A, MatFillKind kind, AssemblyTarget target, ocl_coo_list *list) {
  SCRATCH_FILL(fresh);
  OCL_SCRATCH_PATTERN(pattern);
  MatFill *kept;
  PetscFunctionBegin;
  PetscCall(MatFillAnalyse(target, list, &fresh, &pattern));
  PetscCall(MatTakePattern(A, &pattern));
  PetscCall(AttachmentCreate((PetscObject)A, fill_keys[kind], sizeof *kept, DestroyFill, &kept));
  *kept = fresh;
  fresh = (MatFill){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatFillGet(Mat A, MatFillKind kind, MatFill **fill) {
  return AttachmentGet((PetscObject)A, fill_keys[kind], fill);
}

PetscErrorCode MatShareCOOFill(Mat A, Mat copy) {
  PetscObject container;
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)A, fill_keys[FILL_OF_COO], &container));
  PetscCall(PetscObjectCompose((PetscObject)copy, fill_keys[FILL_OF_COO], container));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatFillsDrop(Mat A) {
  PetscFunctionBegin;
  for (int kind = 0; kind < FILL_KINDS; kind++)
    PetscCall(AttachmentDrop((PetscObject)A, fill_keys[kind]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatBecome(Mat A, Mat *given) {
  PetscFunctionBegin;
  PetscCall(MatReplaceInsides(A, given));
  PetscCall(MatFillsDrop(A));
  PetscCall(MatStoreDestroy(A));
  PetscCallOpenCL(ocl_take_late_failure()); // freeing the old insides has waited for the device
  PetscFunctionReturn(PETSC_SUCCESS);
}
