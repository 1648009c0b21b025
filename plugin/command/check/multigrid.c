// Products of matrices, and amgopencl.
#include "plugin/command/check/checks.h"
#include "plugin/petscopencl.h"

#include <petscksp.h>

enum { ROWS = 1000, MOST_ITERATIONS = 30 };

PetscErrorCode CheckProducts(Trial *trial) {
  Mat A, P, C;
  PetscFunctionBegin;
  PetscCall(TrialCreateMat(trial, SEVEN_POINT, ROWS, &A));
  PetscCall(TrialCreateMat(trial, MESH, ROWS, &P));
  ON_DEVICE(trial, MatPtAP(A, P, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(TrialOwn(trial, C));
  PetscCall(TrialKeepMat(trial, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock has no such hierarchy to compare with, so both runs solve to full accuracy. Plain Jacobi
// needs twice the iterations that a sound hierarchy may take.
PetscErrorCode CheckMultigrid(Trial *trial) {
  PetscInt iterations;
  Vec vecs[2];
  Mat A;
  KSP ksp;
  PC pc;
  PetscFunctionBegin;
  PetscCall(TrialCreateSymmetricMat(trial, SEVEN_POINT, ROWS, &A));
  PetscCall(TrialCreateVecsFor(trial, A, 2, vecs));
  PetscCall(KSPCreate(trial->comm, &ksp));
  PetscCall(TrialOwn(trial, ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(
      KSPSetTolerances(ksp, 16 * PETSC_MACHINE_EPSILON, 0, PETSC_DEFAULT, 20 * MOST_ITERATIONS));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, trial->is_ours ? PCAMGOPENCL : PCJACOBI));
  PetscCall(KSPSetUp(ksp));
  ON_DEVICE(trial, KSPSolve(ksp, vecs[0], vecs[1]));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  TrialExpect(trial, iterations <= MOST_ITERATIONS, "CG took %" PetscInt_FMT " iterations",
              iterations);
  PetscCall(TrialKeepVec(trial, vecs[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
