// Preconditioners, and the dense matrices that are there to be factored.
#include "plugin/command/check/checks.h"

#include <petscpc.h>

enum {
  ROWS = 30000,          // the widest levels of its triangles take several work-groups
  TILED_ROWS = 160000,   // enough for several tiles in a launch
  WAITING_ROWS = 500000, // enough for waiting groups on every compute unit
  REPEATS = 20,
  LU_ROWS = 125,   // a larger complete factor would be left to the host as too serial
  DENSE_ROWS = 301 // several panels, each of several work-groups
};

// Each application but the first takes in the result of the one before, so the last depends on all.
static PetscErrorCode SetUpAndRepeat(Trial *trial, Mat A, PCType type, int applications) {
  Vec v[2];
  PC pc;
  PetscFunctionBegin;
  PetscCall(TrialCreateVecsFor(trial, A, 2, v));
  PetscCall(PCCreate(trial->comm, &pc));
  PetscCall(TrialOwn(trial, pc));
  PetscCall(PCSetOperators(pc, A, A));
  PetscCall(PCSetType(pc, type));
  PetscCall(PCSetUp(pc));
  ON_DEVICE(trial, PCApply(pc, v[0], v[1]));
  for (int i = 1; i < applications; i++) {
    PetscCall(VecAXPY(v[0], (PetscReal)1 / (PetscReal)applications, v[1]));
    ON_DEVICE(trial, PCApply(pc, v[0], v[1]));
  }
  PetscCall(TrialKeepVec(trial, v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpAndApply(Trial *trial, Mat A, PCType type) {
  return SetUpAndRepeat(trial, A, type, 1);
}

static PetscErrorCode CheckSparse(Trial *trial, PCType type, MatrixClass kind, PetscInt rows) {
  Mat A;
  PetscFunctionBegin;
  PetscCall(TrialCreateMat(trial, kind, rows, &A));
  PetscCall(MatSetBlockSize(A, kind == BLOCK ? 3 : 1));
  PetscCall(SetUpAndApply(trial, A, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckILU(Trial *trial) {
  return CheckSparse(trial, PCILU, SEVEN_POINT, ROWS);
}

PetscErrorCode CheckTiledILU(Trial *trial) {
  return CheckSparse(trial, PCILU, FIVE_POINT, TILED_ROWS);
}

PetscErrorCode CheckRepeatedILU(Trial *trial) {
  Mat A;
  PetscFunctionBegin;
  PetscCall(TrialCreateMat(trial, SEVEN_POINT, WAITING_ROWS, &A));
  PetscCall(SetUpAndRepeat(trial, A, PCILU, REPEATS));
  PetscCall(TrialCreateMat(trial, BLOCK, ROWS, &A));
  PetscCall(SetUpAndRepeat(trial, A, PCILU, REPEATS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckLU(Trial *trial) {
  return CheckSparse(trial, PCLU, SEVEN_POINT, LU_ROWS);
}

PetscErrorCode CheckSOR(Trial *trial) {
  return CheckSparse(trial, PCSOR, SEVEN_POINT, ROWS);
}

PetscErrorCode CheckPointBlocks(Trial *trial) {
  return CheckSparse(trial, PCPBJACOBI, BLOCK, ROWS / 10);
}

PetscErrorCode CheckICC(Trial *trial) {
  Mat A;
  PetscFunctionBegin;
  PetscCall(TrialCreateSymmetricMat(trial, SEVEN_POINT, ROWS, &A));
  PetscCall(SetUpAndApply(trial, A, PCICC));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Well conditioned, but each column's large entry is off the diagonal, so LU must pivot.
static PetscErrorCode CreateDense(Trial *trial, Mat *A) {
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(TrialCreateEmptyMat(trial, true, DENSE_ROWS, A));
  PetscCall(MatSetUp(*A));
  PetscCall(MatDenseGetArrayWrite(*A, &values));
  for (int k = 0; k < DENSE_ROWS * DENSE_ROWS; k++) values[k] = TrialRandomScalar(trial);
  for (int j = 0; j < DENSE_ROWS; j++)
    values[j * DENSE_ROWS + (j + DENSE_ROWS / 2) % DENSE_ROWS] += DENSE_ROWS;
  PetscCall(MatDenseRestoreArrayWrite(*A, &values));
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckDenseMultiply(Trial *trial) {
  Vec v[2];
  Mat A;
  PetscFunctionBegin;
  PetscCall(CreateDense(trial, &A));
  PetscCall(TrialCreateVecsFor(trial, A, 2, v));
  ON_DEVICE(trial, MatMult(A, v[0], v[1]));
  PetscCall(TrialKeepVec(trial, v[1]));
  ON_DEVICE(trial, MatMultTranspose(A, v[0], v[1]));
  PetscCall(TrialKeepVec(trial, v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckDenseLU(Trial *trial) {
  Mat A;
  PetscFunctionBegin;
  PetscCall(CreateDense(trial, &A));
  PetscCall(SetUpAndApply(trial, A, PCLU));
  PetscFunctionReturn(PETSC_SUCCESS);
}
