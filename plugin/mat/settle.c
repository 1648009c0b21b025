#include "plugin/mat/settle.h"

#include "plugin/residency/mat_store.h"
#include "plugin/residency/placement.h"
#include "plugin/residency/scope.h"

PetscErrorCode MatBelongsOnDevice(Mat A, bool *belongs) {
  PetscFunctionBegin;
  *belongs = false;
  if (!MatIsOpenCL(A) || A->rmap->N < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PlacementDecide(A));
  *belongs = PlacementOf(A).on_device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc creates the blocks as stock matrices, and again whenever it likes. While one is being
// assembled through a hash table, PETSc holds its operations aside and would undo a change.
static PetscErrorCode SettleBlocks(Mat A, bool on_device) {
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(A, &blocks));
  if (!blocks.off_diagonal) PetscFunctionReturn(PETSC_SUCCESS);
  Mat diagonal = blocks.diagonal;
  if (blocks.off_diagonal->assembled) PetscCall(MatOpenCLDetach(blocks.off_diagonal));
  if (!diagonal->assembled) PetscFunctionReturn(PETSC_SUCCESS);
  if (!on_device)
    PetscCall(MatOpenCLDetach(diagonal));
  else if (!MatIsOpenCL(diagonal) || MatHasOurName(diagonal) != MatHasOurName(A))
    PetscCall(MatOpenCLAttach(diagonal, MatHasOurName(A)));
  if (MatIsOpenCL(diagonal)) PetscCall(PlacementFollow(diagonal, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Another subclass of AIJ may have been built on ours, and has blocks of its own kind.
PetscErrorCode MatSettleBlocks(Mat A) {
  return MatIsOpenCL(A) ? SettleBlocks(A, PlacementOf(A).on_device) : PETSC_SUCCESS;
}

PetscErrorCode MatReturnToHost(Mat A) {
  PetscFunctionBegin;
  PetscCall(SettleBlocks(A, false));
  PetscCall(MatOpenCLDetach(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Settle(Mat A, Placement *placement) {
  bool is_news = false;
  PetscFunctionBegin;
  *placement = (Placement){.reason = KEPT_UNDECIDED};
  if (!MatIsOpenCL(A) || !A->assembled || A->factortype) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PlacementExamine(A, &is_news));
  *placement = PlacementOf(A);
  if (placement->reason == KEPT_SMALL || placement->reason == KEPT_FOR_RANK_WITHOUT_DEVICE ||
      placement->reason == KEPT_FOR_GATHERING)
    PetscCall(MatReturnToHost(A));
  if (!is_news) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSettleBlocks(A));
  PetscCall(MatOpenCLRecompose(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRunsOnDevice(Mat A, bool *runs) {
  Placement placement;
  PetscFunctionBegin;
  PetscCall(Settle(A, &placement));
  *runs = placement.on_device && !A->structure_only;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStreamsOnDevice(Mat A, bool *streams) {
  Placement placement;
  PetscFunctionBegin;
  PetscCall(Settle(A, &placement));
  *streams = placement.on_device && (!placement.is_borrowed || QuietStretch());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDeviceCSR(Mat A, const ocl_csr **csr) {
  bool runs = false;
  ocl_matrix *block;
  PetscFunctionBegin;
  *csr = NULL;
  PetscCall(MatRunsOnDevice(A, &runs));
  if (!runs) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreGetDeviceBlock(A, &block, NULL));
  *csr = &block->csr;
  PetscFunctionReturn(PETSC_SUCCESS);
}
