// Keeps a rank's rows, and the halo that they need, current on the device.
#include "plugin/mat/state.h"

// Each block's own state shows most changes, even those that bypass the MPI matrix. The rest show
// in the MPI matrix's state.
PetscErrorCode MatFollowOwnState(Mat A) {
  MatOpenCLState *state, *block_state = NULL;
  Mat diagonal, off_diagonal;
  PetscFunctionBegin;
  PetscCall(MatOpenCLStateFind(A, &state));
  if (!state || state->state == ((PetscObject)A)->state) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  if (diagonal) PetscCall(MatOpenCLStateFind(diagonal, &block_state));
  if (block_state) block_state->mirror.has_values = false;
  state->mirror.has_values = false;
  state->state = ((PetscObject)A)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDeviceDiagonalBlock(Mat A, ocl_matrix **block) {
  Mat diagonal = A, off_diagonal;
  MatOpenCLState *state;
  PetscFunctionBegin;
  if (MatFamilyOf(A)->is_mpi) {
    PetscCall(MatFollowOwnState(A));
    PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  }
  PetscCall(MatOpenCLStateGet(diagonal, &state));
  PetscCall(MatMirrorUpdate(&state->mirror, diagonal));
  *block = &state->mirror.device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateHalo(Mat A, MatOpenCLState *state, Mat off_diagonal) {
  PetscInt *ghosts;
  PatternKey key;
  PetscFunctionBegin;
  PetscCall(MatGetPatternKey(A, &key));
  if (PatternKeysMatch(state->halo_key, key)) PetscFunctionReturn(PETSC_SUCCESS);
  state->halo_key = (PatternKey){0};
  PetscCall(HaloDestroy(&state->halo));
  PetscCall(MatCreateGhostList(A, &ghosts));
  PetscCall(HaloCreate(A->cmap, off_diagonal->cmap->n, ghosts, &state->halo));
  PetscCall(PetscFree(ghosts));
  state->halo_key = key;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDeviceRows(Mat A, DistributedRows *rows) {
  Mat diagonal, off_diagonal;
  MatOpenCLState *state;
  PetscFunctionBegin;
  *rows = (DistributedRows){0};
  PetscCall(MatGetDeviceDiagonalBlock(A, &rows->diagonal));
  if (!MatFamilyOf(A)->is_mpi) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatOpenCLStateGet(A, &state));
  PetscCall(MatGetBlocks(A, &diagonal, &off_diagonal));
  PetscCall(MatMirrorUpdate(&state->mirror, off_diagonal));
  PetscCall(UpdateHalo(A, state, off_diagonal));
  rows->off_diagonal = &state->mirror.device;
  rows->halo = state->halo;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetCurrentRows(Mat A, DistributedRows *rows) {
  PetscFunctionBegin;
  PetscCall(MatHoldStill(A, true));
  const PetscErrorCode outcome = MatGetDeviceRows(A, rows);
  PetscCall(MatHoldStill(A, false));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
