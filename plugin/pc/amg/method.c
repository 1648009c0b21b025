#include "plugin/pc/amg/method.h"

#include "plugin/mat/residual.h"
#include "plugin/vec/create.h"

#include <petsc/private/pcimpl.h>

// Convection makes the spectrum complex, which defeats Chebyshev, and it gives a smoothed
// prolongator coarse matrices that are not stable. Where ILU meets a bad pivot, Gauss-Seidel may
// still do.
const Method amg_methods[METHODS] = {
    {.smoother = SMOOTHER_CHEBYSHEV, .name = "Smoothed aggregation with Chebyshev"},
    {.smoother = SMOOTHER_ILU, .name = "Smoothed aggregation with ILU"},
    {.smoother = SMOOTHER_ILU, .is_unsmoothed = true, .name = "Plain aggregation with ILU"},
    {.smoother = SMOOTHER_GAUSS_SEIDEL,
     .is_unsmoothed = true,
     .name = "Plain aggregation with Gauss-Seidel"},
    {.smoother = SMOOTHER_CHEBYSHEV,
     .is_unsmoothed = true,
     .name = "Plain aggregation with Chebyshev"}};

enum { ITERATIONS = 10 };

// This bypasses PCApply(), which would start the set-up that is still under way again. A smoother
// that fails leaves Inf in the result.
static PetscErrorCode PCApply_Cycle(PC shell, Vec b, Vec x) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(shell, &pc));
  PetscCall(pc->ops->apply(pc, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void SolverRelease(KSP *ksp) {
  (void)KSPDestroy(ksp);
}

static PetscErrorCode CreateSolver(PC pc, Mat A, KSP *ksp) {
  PC shell;
  PetscFunctionBegin;
  PetscCall(KSPCreate(PetscObjectComm((PetscObject)A), ksp));
  PetscCall(KSPSetOptionsPrefix(*ksp, "petsc_opencl_trial_")); // keeps options away
  PetscCall(KSPSetType(*ksp, KSPGMRES));
  PetscCall(KSPGMRESSetRestart(*ksp, ITERATIONS));
  PetscCall(KSPSetPCSide(*ksp, PC_RIGHT));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetTolerances(*ksp, GOOD_REDUCTION / 2, 0, PETSC_DEFAULT, ITERATIONS));
  PetscCall(KSPGetPC(*ksp, &shell));
  PetscCall(PCSetType(shell, PCSHELL));
  PetscCall(PCShellSetContext(shell, pc));
  PetscCall(PCShellSetApply(shell, PCApply_Cycle));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A singular matrix needs a right-hand side in its range. The true residual is taken, since GMRES's
// own estimate misleads when the cycle is unstable.
PetscErrorCode MethodTry(PC pc, Mat A, PetscReal *reduction) {
  __attribute__((cleanup(SolverRelease))) KSP ksp = NULL;
  KSPConvergedReason reason;
  SCRATCH_VEC(x);
  SCRATCH_VEC(b);
  PetscFunctionBegin;
  PetscCall(VecCreateNoise(A->rmap, &x));
  PetscCall(VecShift(x, 1));
  PetscCall(VecCreateOnDevice(A->rmap, &b));
  PetscCall(MatMult(A, x, b));
  PetscCall(CreateSolver(pc, A, &ksp));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(PCSetFailedReason(pc, PC_NOERROR));
  *reduction = PETSC_MAX_REAL;
  if (reason >= 0 || reason == KSP_DIVERGED_ITS) PetscCall(MatRelativeResidual(A, b, x, reduction));
  PetscFunctionReturn(PETSC_SUCCESS);
}
