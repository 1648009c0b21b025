// The largest eigenvalue of D^-1 A, from a few iterations of a stock Krylov method.
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/vec/vec.h"

enum { ITERATIONS = 10 };

typedef struct {
  Vec b, x, y;
  KSP ksp;
} Estimator;

static void EstimatorRelease(Estimator *self) {
  (void)KSPDestroy(&self->ksp);
  (void)VecDestroy(&self->b);
  (void)VecDestroy(&self->x);
  (void)VecDestroy(&self->y);
}

// For a random b, b^H A A b equals |A b|^2 only if A is Hermitian.
static PetscErrorCode IsHermitian(Mat A, Estimator *self, bool *is_hermitian) {
  PetscScalar twice, square;
  PetscFunctionBegin;
  PetscCall(VecDuplicate(self->b, &self->y));
  PetscCall(MatMult(A, self->b, self->x));
  PetscCall(MatMult(A, self->x, self->y));
  PetscCall(VecDot(self->y, self->b, &twice));
  PetscCall(VecDot(self->x, self->x, &square));
  PetscCall(VecDestroy(&self->y));
  *is_hermitian =
      PetscAbsScalar(twice - square) <= PETSC_SQRT_MACHINE_EPSILON * PetscAbsScalar(square);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeemsHermitian(Mat A, bool *is_hermitian) {
  __attribute__((cleanup(EstimatorRelease))) Estimator self = {0};
  PetscFunctionBegin;
  PetscCall(VecCreateNoise(A->rmap, &self.b));
  PetscCall(VecDuplicate(self.b, &self.x));
  PetscCall(IsHermitian(A, &self, is_hermitian));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The start must hold every eigenvector alike in the method's norm, however the rows are scaled.
// That is so for CG after one such step, and for GMRES after two.
static PetscErrorCode ScaleByRootOfDiagonal(Mat A, const Estimator *self) {
  PetscFunctionBegin;
  PetscCall(MatGetDiagonal(A, self->x));
  PetscCall(VecSqrtAbs(self->x));
  PetscCall(VecPointwiseMult(self->b, self->b, self->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives 0 if the method breaks down.
static PetscErrorCode Iterate(Mat A, KSPType method, Estimator *self, PetscReal *largest) {
  PetscReal real[ITERATIONS + 1], imaginary[ITERATIONS + 1];
  KSPConvergedReason reason;
  PetscInt count = 0;
  PetscFunctionBegin;
  PetscCall(KSPDestroy(&self->ksp));
  PetscCall(KSPCreate(PetscObjectComm((PetscObject)A), &self->ksp));
  PetscCall(KSPSetOptionsPrefix(self->ksp, "petsc_opencl_estimate_")); // keeps options away
  PetscCall(KSPSetType(self->ksp, method));
  PetscCall(KSPGMRESSetRestart(self->ksp, ITERATIONS));
  PetscCall(KSPSetOperators(self->ksp, A, A));
  PetscCall(KSPSetTolerances(self->ksp, PETSC_SQRT_MACHINE_EPSILON, 0, 1 / PETSC_MACHINE_EPSILON,
                             ITERATIONS));
  PetscCall(KSPSetComputeEigenvalues(self->ksp, PETSC_TRUE));
  PetscCall(UsePlainJacobi(self->ksp));
  PetscCall(KSPSolve(self->ksp, self->b, self->x));
  PetscCall(KSPGetConvergedReason(self->ksp, &reason));
  if (reason > 0 || reason == KSP_DIVERGED_ITS)
    PetscCall(KSPComputeEigenvalues(self->ksp, ITERATIONS + 1, real, imaginary, &count));
  *largest = 0;
  for (PetscInt i = 0; i < count; i++)
    *largest = PetscMax(*largest, PetscHypotReal(real[i], imaginary[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// CG needs far less memory than GMRES.
PetscErrorCode EstimateLargestEigenvalue(Mat A, PetscReal *largest) {
  __attribute__((cleanup(EstimatorRelease))) Estimator self = {0};
  bool is_hermitian = false;
  PetscFunctionBegin;
  *largest = 0;
  PetscCall(VecCreateNoise(A->rmap, &self.b));
  PetscCall(VecDuplicate(self.b, &self.x));
  PetscCall(IsHermitian(A, &self, &is_hermitian));
  PetscCall(ScaleByRootOfDiagonal(A, &self));
  if (is_hermitian) PetscCall(Iterate(A, KSPCG, &self, largest));
  if (*largest == 0) PetscCall(ScaleByRootOfDiagonal(A, &self));
  if (*largest == 0) PetscCall(Iterate(A, KSPGMRES, &self, largest));
  // The trace of D^-1 A is its number of rows, so its largest eigenvalue is at least 1.
  *largest = PetscMax(*largest, 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}
