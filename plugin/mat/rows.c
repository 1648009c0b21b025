// Keeps a rank's rows, and the halo that they need, current on the device.
#include "plugin/mat/state.h"

// Each block's own state shows most changes, even those that bypass the MPI matrix. The rest show
// in the MPI matrix's state.
static PetscErrorCode GetBlockMirrors(Mat A, Mat *diagonal, MatMirror **mirror, MatState **state) {
  MatState *block_state;
  PetscFunctionBegin;
  PetscCall(MatAttachDiagonalBlock(A));
  PetscCall(MatMPIAIJGetSeqAIJ(A, diagonal, NULL, NULL));
  PetscCheck(*diagonal && MatIsOpenCL(*diagonal), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "Not for unassembled matrix");
  PetscCall(MatStateGet(A, state));
  PetscCall(MatStateGet(*diagonal, &block_state));
  *mirror = &block_state->mirror;
  if ((*state)->state != ((PetscObject)A)->state)
    (*mirror)->has_values = (*state)->mirror.has_values = false;
  (*state)->state = ((PetscObject)A)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDeviceDiagonalBlock(Mat A, ocl_matrix **block) {
  Mat diagonal = A;
  MatState *state;
  MatMirror *mirror = NULL;
  PetscFunctionBegin;
  if (MatFamilyOf(A) == &mat_mpi_family) {
    PetscCall(GetBlockMirrors(A, &diagonal, &mirror, &state));
  } else {
    PetscCall(MatStateGet(A, &state));
    mirror = &state->mirror;
  }
  PetscCall(MatMirrorUpdate(mirror, diagonal));
  *block = &mirror->device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Building a halo is collective, so its key holds only what changes on all ranks together.
static PetscErrorCode UpdateHalo(Mat A, MatState *state, Mat off_diagonal,
                                 const PetscInt ghosts[]) {
  const PatternKey key = {((PetscObject)off_diagonal)->id, A->nonzerostate};
  PetscFunctionBegin;
  if (PatternKeysMatch(state->halo_key, key)) PetscFunctionReturn(PETSC_SUCCESS);
  state->halo_key = (PatternKey){0};
  PetscCall(HaloDestroy(&state->halo));
  PetscCall(HaloCreate(A->cmap, off_diagonal->cmap->n, ghosts, &state->halo));
  state->halo_key = key;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetDeviceRows(Mat A, DistributedRows *rows) {
  const PetscInt *ghosts;
  Mat off_diagonal;
  MatState *state;
  PetscFunctionBegin;
  *rows = (DistributedRows){0};
  PetscCall(MatGetDeviceDiagonalBlock(A, &rows->diagonal));
  if (MatFamilyOf(A) == &mat_seq_family) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStateGet(A, &state));
  PetscCall(MatMPIAIJGetSeqAIJ(A, NULL, &off_diagonal, &ghosts));
  PetscCall(MatMirrorUpdate(&state->mirror, off_diagonal));
  PetscCall(UpdateHalo(A, state, off_diagonal, ghosts));
  rows->off_diagonal = &state->mirror.device;
  rows->halo = state->halo;
  PetscFunctionReturn(PETSC_SUCCESS);
}
