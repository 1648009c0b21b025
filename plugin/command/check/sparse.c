#include "plugin/command/check/checks.h"
#include "plugin/mat/mat.h"
#include "plugin/options.h"

enum { ROWS = 5000 };

static PetscErrorCode ExpectRequestedLayout(Trial *trial, Mat A) {
  const ocl_spmv_kind requested = PluginOptionsGet()->spmv;
  ocl_matrix *block;
  PetscFunctionBegin;
  if (!trial->is_ours || requested == OCL_SPMV_AUTO) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreGetDeviceBlock(A, &block, NULL));
  TrialExpect(trial, block->kind == requested, "the kernel was %s, not %s",
              ocl_spmv_names[block->kind], ocl_spmv_names[requested]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckMultiply(Trial *trial) {
  static const MatrixClass made_for[OCL_SPMV_KINDS] = {
      [OCL_SPMV_BALANCED] = GRAPH, [OCL_SPMV_BLOCK] = BLOCK, [OCL_SPMV_MESH] = MESH};
  Vec v[3];
  Mat A;
  PetscFunctionBegin;
  PetscCall(TrialCreateMat(trial, made_for[PluginOptionsGet()->spmv], ROWS, &A));
  PetscCall(TrialCreateVecsFor(trial, A, 3, v));
  ON_DEVICE(trial, MatMult(A, v[0], v[1]));
  PetscCall(ExpectRequestedLayout(trial, A));
  PetscCall(TrialKeepVec(trial, v[1]));
  ON_DEVICE(trial, MatMultAdd(A, v[0], v[2], v[2]));
  PetscCall(TrialKeepVec(trial, v[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckTransposedProducts(Trial *trial) {
  Vec v[3];
  Mat A;
  PetscFunctionBegin;
  PetscCall(TrialCreateMat(trial, SEVEN_POINT, ROWS, &A));
  PetscCall(TrialCreateVecsFor(trial, A, 3, v));
  ON_DEVICE(trial, MatMultTranspose(A, v[0], v[1]));
  PetscCall(TrialKeepVec(trial, v[1]));
  ON_DEVICE(trial, MatMultTransposeAdd(A, v[0], v[2], v[2]));
  PetscCall(TrialKeepVec(trial, v[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The entries lie in a band, so many repeat, and on several ranks many are another rank's.
PetscErrorCode CheckCOO(Trial *trial) {
  enum { COUNT = 12 * ROWS, BAND = 9 };
  static PetscInt rows[COUNT], columns[COUNT];
  static PetscScalar values[COUNT];
  int ranks;
  Mat A;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(trial->comm, &ranks));
  PetscCall(TrialCreateEmptyMat(trial, false, ROWS, &A));
  for (int k = 0; k < COUNT; k++) {
    rows[k] = TrialRandomIndex(trial, ROWS * ranks);
    columns[k] = (rows[k] + TrialRandomIndex(trial, BAND)) % (ROWS * ranks);
    values[k] = TrialRandomScalar(trial);
  }
  ON_DEVICE(trial, MatSetPreallocationCOO(A, COUNT, rows, columns));
  ON_DEVICE(trial, MatSetValuesCOO(A, values, INSERT_VALUES));
  ON_DEVICE(trial, MatSetValuesCOO(A, values, ADD_VALUES));
  PetscCall(TrialKeepMat(trial, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckTranspose(Trial *trial) {
  Mat A, transpose;
  PetscFunctionBegin;
  PetscCall(TrialCreateMat(trial, GRAPH, ROWS, &A));
  ON_DEVICE(trial, MatTranspose(A, MAT_INITIAL_MATRIX, &transpose));
  PetscCall(TrialOwn(trial, transpose));
  PetscCall(TrialKeepMat(trial, transpose));
  PetscFunctionReturn(PETSC_SUCCESS);
}
