// The largest eigenvalue of D^-1 A, from a few iterations of a stock Krylov method.
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/residency/scope.h"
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
  PetscCall(VecCreateOnDevice(A->rmap, &self->y));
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
  PetscCall(VecCreateOnDevice(A->rmap, &self.x));
  PetscCall(IsHermitian(A, &self, is_hermitian));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Multiplies the right-hand side by |D|^(1/2). It must hold every eigenvector alike in the method's
// norm, however the rows are scaled. CG needs one such scaling for that, and GMRES two.
static PetscErrorCode ScaleByRootOfDiagonal(const Level *level, const Estimator *self) {
  PetscFunctionBegin;
  PetscCall(VecCopy(level->inverse_diagonal, self->x));
  PetscCall(VecSqrtAbs(self->x));
  PetscCall(VecPointwiseDivide(self->b, self->b, self->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_InverseDiagonal(PC pc, Vec x, Vec y) {
  Vec inverse;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &inverse));
  PetscCall(VecPointwiseMult(y, x, inverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCJACOBI would make a vector of its own, and zero it on the host.
static PetscErrorCode UseInverseDiagonal(KSP ksp, const Level *level) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(ShellSetIsOurs((PetscObject)pc, true));
  PetscCall(PCShellSetContext(pc, level->inverse_diagonal));
  PetscCall(PCShellSetApply(pc, PCApply_InverseDiagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives 0 if the method breaks down.
static PetscErrorCode Iterate(const Level *level, KSPType method, Estimator *self,
                              PetscReal *largest) {
  Mat A = level->A;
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
  PetscCall(UseInverseDiagonal(self->ksp, level));
  PetscCall(KSPSolve(self->ksp, self->b, self->x));
  PetscCall(KSPGetConvergedReason(self->ksp, &reason));
  if (reason > 0 || reason == KSP_DIVERGED_ITS)
    PetscCall(KSPComputeEigenvalues(self->ksp, ITERATIONS + 1, real, imaginary, &count));
  *largest = 0;
  for (PetscInt i = 0; i < count; i++)
    *largest = PetscMax(*largest, PetscHypotReal(real[i], imaginary[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Lanczos (CG) needs far less memory than Arnoldi (GMRES), which serves only where the matrix is
// not Hermitian or CG breaks down.
PetscErrorCode LevelPrepareJacobi(Level *level, bool is_known_hermitian) {
  __attribute__((cleanup(EstimatorRelease))) Estimator self = {0};
  PetscReal *largest = &level->largest_eigenvalue;
  bool is_hermitian = is_known_hermitian;
  Mat A = level->A;
  PetscFunctionBegin;
  *largest = 0;
  PetscCall(VecCreateOnDevice(A->rmap, &level->inverse_diagonal));
  PetscCall(MatGetDiagonal(A, level->inverse_diagonal));
  PetscCall(VecReciprocal(level->inverse_diagonal));
  PetscCall(VecCreateNoise(A->rmap, &self.b));
  PetscCall(VecCreateOnDevice(A->rmap, &self.x));
  if (!is_hermitian) PetscCall(IsHermitian(A, &self, &is_hermitian));
  PetscCall(ScaleByRootOfDiagonal(level, &self));
  if (is_hermitian) PetscCall(Iterate(level, KSPCG, &self, largest));
  if (*largest == 0) PetscCall(ScaleByRootOfDiagonal(level, &self));
  if (*largest == 0) PetscCall(Iterate(level, KSPGMRES, &self, largest));
  // The trace of D^-1 A is its number of rows, so its largest eigenvalue is at least 1.
  *largest = PetscMax(*largest, 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}
