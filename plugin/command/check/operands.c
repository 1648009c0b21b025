// The vectors and matrices of a trial.
#include "plugin/command/check/trial.h"
#include "plugin/command/problems/matrix_copy.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/device.h"

PetscScalar TrialRandomScalar(Trial *trial) {
  const uint64_t seed = trial->seed++;
  return ScalarFromDevice((ocl_scalar){RandomAt(seed, 0) - 0.25, RandomAt(seed, 1) - 0.25});
}

PetscInt TrialRandomIndex(Trial *trial, PetscInt end) {
  return (PetscInt)(RandomAt(trial->seed++, 0) * (double)end);
}

static PetscErrorCode CreateRandomVec(Trial *trial, VecType type, PetscInt length, Vec *v) {
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(VecCreate(trial->comm, v));
  PetscCall(TrialOwn(trial, *v));
  PetscCall(VecSetSizes(*v, length, PETSC_DETERMINE));
  PetscCall(VecSetType(*v, type));
  PetscCall(VecGetArrayWrite(*v, &values));
  for (PetscInt i = 0; i < length; i++) values[i] = TrialRandomScalar(trial);
  PetscCall(VecRestoreArrayWrite(*v, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The host's copy goes stale, so an operation that falls back to the host shows as a download.
static PetscErrorCode MoveToDevice(Vec v) {
  cl_mem buffer;
  size_t offset;
  PetscFunctionBegin;
  PetscCall(VecOpenCLGetBuffer(v, PETSC_MEMORY_ACCESS_READ_WRITE, &buffer, &offset));
  PetscCall(VecOpenCLRestoreBuffer(v, &buffer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialCreateVecs(Trial *trial, PetscInt length, int count, Vec vecs[]) {
  PetscFunctionBegin;
  for (int i = 0; i < count; i++) {
    PetscCall(CreateRandomVec(trial, trial->is_ours ? VECOPENCL : VECSTANDARD, length, &vecs[i]));
    if (trial->is_ours) PetscCall(MoveToDevice(vecs[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialCreateVecsFor(Trial *trial, Mat A, int count, Vec vecs[]) {
  PetscInt rows;
  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCall(TrialCreateVecs(trial, rows, count, vecs));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ScaleRowsAtRandom(Trial *trial, Mat stock) {
  PetscInt rows;
  Vec factors;
  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(stock, &rows, NULL));
  PetscCall(CreateRandomVec(trial, VECSTANDARD, rows, &factors));
  PetscCall(VecShift(factors, 1));
  PetscCall(MatDiagonalScale(stock, factors, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSparse(Trial *trial, MatrixClass which, PetscInt rows,
                                   bool is_symmetric, Mat *A) {
  Mat stock;
  int ranks;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(trial->comm, &ranks));
  PetscCall(MatrixClassCreate(trial->comm, which, rows * ranks, &stock));
  PetscCall(TrialOwn(trial, stock));
  if (!is_symmetric) PetscCall(ScaleRowsAtRandom(trial, stock));
  PetscCall(MatAssembleCopy(stock, trial->is_ours ? MATAIJOPENCL : MATAIJ, false, A));
  PetscCall(TrialOwn(trial, *A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialCreateMat(Trial *trial, MatrixClass which, PetscInt rows, Mat *A) {
  return CreateSparse(trial, which, rows, false, A);
}

PetscErrorCode TrialCreateSymmetricMat(Trial *trial, MatrixClass which, PetscInt rows, Mat *A) {
  return CreateSparse(trial, which, rows, true, A);
}

PetscErrorCode TrialCreateEmptyMat(Trial *trial, bool is_dense, PetscInt rows, Mat *A) {
  static const MatType types[2][2] = {{MATAIJ, MATAIJOPENCL}, {MATDENSE, MATDENSEOPENCL}};
  PetscFunctionBegin;
  PetscCall(MatCreate(trial->comm, A));
  PetscCall(TrialOwn(trial, *A));
  PetscCall(MatSetSizes(*A, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(*A, types[is_dense][trial->is_ours]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
