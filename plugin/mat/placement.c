// Whether a matrix works on the device or on the host. The two exchange different messages, so
// every answer here is the same on all of a matrix's ranks.
#include "plugin/residency/placement.h"
#include "plugin/mat/state.h"

PetscErrorCode MatBelongsOnDevice(Mat A, bool *belongs) {
  MatOpenCLState *state;
  PetscFunctionBegin;
  *belongs = MatIsOpenCL(A) && A->rmap->N >= 0;
  if (!*belongs || MatHasOurName(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatOpenCLStateFind(A, &state));
  if (state && state->is_placed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TakeoverWants(PetscObjectComm((PetscObject)A), A->rmap->N, belongs));
  if (*belongs) PetscCall(MatOpenCLStateGet(A, &state));
  if (*belongs) state->is_placed = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc creates the blocks as stock matrices, and again whenever it likes. While one is being
// assembled through a hash table, PETSc holds its operations aside and would undo a change.
static PetscErrorCode SettleBlocks(Mat A, bool on_device) {
  Mat diagonal, off_diagonal;
  MatOpenCLState *state, *block_state;
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  if (off_diagonal && off_diagonal->assembled) PetscCall(MatOpenCLDetach(off_diagonal));
  if (!diagonal || !diagonal->assembled) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(on_device ? MatOpenCLAttach(diagonal, MatHasOurName(A)) : MatOpenCLDetach(diagonal));
  if (!MatIsOpenCL(diagonal)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatOpenCLStateGet(A, &state));
  PetscCall(MatOpenCLStateGet(diagonal, &block_state));
  block_state->is_placed = true;
  block_state->was_converted = state->was_converted;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSettleBlocks(Mat A) {
  bool belongs = false;
  PetscFunctionBegin;
  // Another subclass of AIJ may have been built on ours, and has blocks of its own kind.
  if (!MatIsOpenCL(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatBelongsOnDevice(A, &belongs));
  PetscCall(SettleBlocks(A, belongs));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatReturnToHost(Mat A) {
  PetscFunctionBegin;
  PetscCall(SettleBlocks(A, false));
  PetscCall(MatOpenCLDetach(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc counts no allocation for arrays that it was given.
static PetscErrorCode BlockWrapsArrays(Mat block, int *wraps) {
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatGetInfo(block, MAT_LOCAL, &info));
  if (info.nz_allocated < info.nz_used) *wraps = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A matrix that was created under our name cannot: PETSc makes those with arrays stock.
static PetscErrorCode LearnWhetherItWraps(Mat A, MatOpenCLState *state) {
  Mat diagonal, off_diagonal;
  PatternKey key;
  int wraps = false;
  PetscFunctionBegin;
  PetscCall(MatGetPatternKey(A, &key));
  if ((MatHasOurName(A) && !state->was_converted) || PatternKeysMatch(key, state->wraps_key))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  PetscCall(BlockWrapsArrays(diagonal ? diagonal : A, &wraps));
  if (off_diagonal) {
    PetscCall(BlockWrapsArrays(off_diagonal, &wraps));
    PetscCallMPI(
        MPI_Allreduce(MPI_IN_PLACE, &wraps, 1, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)A)));
  }
  state->wraps_arrays = wraps;
  state->wraps_key = key;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// NULL for a matrix that never works on the device.
static PetscErrorCode GetStateIfOnDevice(Mat A, MatOpenCLState **state) {
  Mat diagonal, off_diagonal;
  bool belongs = false;
  PetscFunctionBegin;
  *state = NULL;
  if (!MatIsOpenCL(A) || !A->assembled || A->factortype) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatBelongsOnDevice(A, &belongs));
  PetscCall(belongs ? SettleBlocks(A, true) : MatReturnToHost(A));
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  if (!belongs || (diagonal && !MatIsOpenCL(diagonal))) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatOpenCLStateGet(A, state));
  PetscCall(LearnWhetherItWraps(A, *state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRunsOnDevice(Mat A, bool *runs) {
  MatOpenCLState *state = NULL;
  PetscFunctionBegin;
  PetscCall(GetStateIfOnDevice(A, &state));
  *runs = state && (!state->wraps_arrays || state->holds > 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Hold(Mat A, bool begins) {
  MatOpenCLState *state = NULL;
  PetscFunctionBegin;
  PetscCall(GetStateIfOnDevice(A, &state));
  if (!state) PetscFunctionReturn(PETSC_SUCCESS);
  if (begins && state->holds == 0 && state->wraps_arrays) state->mirror.has_values = false;
  state->holds = PetscMax(0, state->holds + (begins ? 1 : -1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatHoldStill(Mat A, bool begins) {
  Mat diagonal = NULL, off_diagonal;
  PetscFunctionBegin;
  PetscCall(Hold(A, begins));
  if (MatIsOpenCL(A)) PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  if (diagonal) PetscCall(Hold(diagonal, begins));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlaceOnDevice(Mat A) {
  MatOpenCLState *state;
  PetscFunctionBegin;
  if (!MatIsOpenCL(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatOpenCLStateGet(A, &state));
  state->is_placed = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDeviceCSR(Mat A, const ocl_csr **csr) {
  MatOpenCLState *state = NULL;
  ocl_matrix *block;
  PetscFunctionBegin;
  *csr = NULL;
  if (!A->structure_only) PetscCall(GetStateIfOnDevice(A, &state));
  if (!state) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatHoldStill(A, true));
  const PetscErrorCode outcome = MatGetDeviceDiagonalBlock(A, &block);
  PetscCall(MatHoldStill(A, false));
  PetscCall(outcome);
  *csr = &block->csr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatAssemblyEnd_MPIAIJOpenCL(Mat A, MatAssemblyType type) {
  PetscFunctionBegin;
  PetscCall(MatFamilyLike(A, true)->stock.assemblyend(A, type));
  PetscCall(MatSettleBlocks(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Not collective, so a matrix under takeover must have been placed before.
static PetscErrorCode MatGetDiagonalBlock_MPIAIJOpenCL(Mat A, Mat *block) {
  PetscFunctionBegin;
  PetscCall(MatFamilyLike(A, true)->stock.getdiagonalblock(A, block));
  if (MatHasOurName(A)) PetscCall(MatSettleBlocks(A));
  if (MatIsOpenCL(A)) PetscCall(MatFollowOwnState(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallBlockCare(MatOps ops) {
  ops->assemblyend = MatAssemblyEnd_MPIAIJOpenCL;
  ops->getdiagonalblock = MatGetDiagonalBlock_MPIAIJOpenCL;
}
