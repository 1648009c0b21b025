// One timed solve.
#include "plugin/command/common/commands.h"
#include "plugin/command/common/failure.h"
#include "plugin/command/common/progress.h"
#include "plugin/command/problems/matrix_copy.h"
#include "plugin/command/solve/distance.h"
#include "plugin/command/solve/solve.h"
#include "plugin/command/solve/survey.h"
#include "plugin/petsc/names.h"
#include "plugin/petscopencl.h"

typedef struct {
  Mat A;
  Vec x, b;
  KSP ksp;
} System;

static PetscErrorCode ShowIteration(PETSC_UNUSED KSP ksp, PetscInt iteration, PetscReal residual,
                                    PETSC_UNUSED void *context) {
  ProgressShow("solving: iteration %" PetscInt_FMT ", residual %.2e", iteration, (double)residual);
  return PETSC_SUCCESS;
}

// SBAIJ takes the lower triangle from the upper one. MatMultEqual() would not do for this check, as
// it finds any two matrices equal whose values are small.
static PetscErrorCode CheckSymmetryForSBAIJ(Mat stock, Vec b, Mat copy) {
  Survey survey;
  PetscFunctionBegin;
  if (!IsOfType(copy, MATSEQSBAIJ " " MATMPISBAIJ)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SurveySystem(stock, b, &survey));
  PetscCheck(survey.is_symmetric, PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG,
             "-mat_type sbaij needs a symmetric matrix, and this one is not. If its file holds one "
             "triangle, it must say 'symmetric' on its first line");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Prepares the solver that --compare measures against. Its failure must not end the command, and
// GAMG takes the place of our multigrid, which would take even a stock matrix to the device.
static PetscErrorCode MakeStock(KSP ksp) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_FALSE));
  PetscCall(KSPGetPC(ksp, &pc));
  if (IsOfType(pc, PCAMGOPENCL)) PetscCall(PCSetType(pc, PCGAMG));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSystem(Mat stock, Vec b, bool is_stock, System *system) {
  PetscFunctionBegin;
  system->A = stock;
  PetscCall(is_stock ? PetscObjectReference((PetscObject)stock)
                     : MatAssembleCopy(stock, MATAIJOPENCL, true, &system->A));
  PetscCall(CheckSymmetryForSBAIJ(stock, b, system->A));
  PetscCall(MatCreateVecs(system->A, &system->x, &system->b));
  if (!is_stock) PetscCall(VecSetFromOptions(system->x));
  if (!is_stock) PetscCall(VecSetFromOptions(system->b));
  PetscCall(VecCopy(b, system->b));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &system->ksp));
  PetscCall(KSPSetOperators(system->ksp, system->A, system->A));
  PetscCall(KSPMonitorSet(system->ksp, ShowIteration, NULL, NULL));
  PetscCall(KSPSetFromOptions(system->ksp));
  if (is_stock) PetscCall(MakeStock(system->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TimeSolver(const System *system, Outcome *outcome) {
  PetscReal norm;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
  const double start = MPI_Wtime();
  PetscCall(KSPSetUp(system->ksp));
  PetscCall(KSPSetUpOnBlocks(system->ksp));
  outcome->set_up_seconds = MPI_Wtime() - start;
  PetscCall(KSPSolve(system->ksp, system->b, system->x));
  PetscCall(VecNorm(system->x, NORM_2, &norm)); // waits for the device
  outcome->solve_seconds = MPI_Wtime() - start - outcome->set_up_seconds;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// KSPPREONLY reports a zero pivot only on the ranks whose block has it. A reason for divergence is
// negative, so the minimum finds it.
static PetscErrorCode ShareFailure(Outcome *outcome) {
  int reason = outcome->reason, pc_failure = outcome->pc_failure;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &reason, 1, MPI_INT, MPI_MIN, PETSC_COMM_WORLD));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &pc_failure, 1, MPI_INT, MPI_MAX, PETSC_COMM_WORLD));
  outcome->reason = (KSPConvergedReason)reason;
  outcome->pc_failure = (PCFailedReason)pc_failure;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Describe(const System *system, Outcome *outcome) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPGetPC(system->ksp, &pc));
  PetscCall(SettingsRead(system->ksp, &outcome->settings));
  PetscCall(PCGetFailedReason(pc, &outcome->pc_failure));
  PetscCall(KSPGetResidualNorm(system->ksp, &outcome->last_norm));
  PetscCall(KSPGetConvergedReason(system->ksp, &outcome->reason));
  PetscCall(KSPGetIterationNumber(system->ksp, &outcome->iterations));
  PetscCall(ShareFailure(outcome));
  // A direct solve looks at no residual, so it claims to have converged whatever x holds.
  if (outcome->reason > 0 && PetscIsInfOrNanReal(outcome->true_residual))
    outcome->reason = KSP_DIVERGED_NANORINF;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc's own message names only the types that have no factor.
static PetscErrorCode ExplainMissingFactor(KSP ksp) {
  char advice[ADVICE_SIZE];
  Settings used;
  PetscFunctionBegin;
  PetscCall(SettingsRead(ksp, &used));
  if (PetscGlobalSize == 1 || !IsAmong(used.pc_type, "ilu icc lu cholesky"))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSNPrintf(advice, sizeof advice,
                          "Run on one rank, or factor each rank's block: -pc_type bjacobi "
                          "-sub_pc_type %s.",
                          used.pc_type));
  FailureAdvise(advice);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A dense factor raises an error at a zero pivot. Other solvers do so only when they are asked to.
static PetscErrorCode ExplainError(KSP ksp, PetscErrorCode code, int *status) {
  PetscBool was_asked;
  PetscFunctionBegin;
  if (code == PETSC_ERR_MISSING_FACTOR) PetscCall(ExplainMissingFactor(ksp));
  if (code != PETSC_ERR_MAT_LU_ZRPVT && code != PETSC_ERR_MAT_CH_ZRPVT &&
      code != PETSC_ERR_NOT_CONVERGED)
    PetscFunctionReturn(PETSC_SUCCESS);
  *status = STATUS_NOT_CONVERGED;
  PetscCall(KSPGetErrorIfNotConverged(ksp, &was_asked));
  FailureAdvise(
      was_asked ? "The solve failed. Without -ksp_error_if_not_converged, solve says what to try."
                : "The solve failed. The matrix may be singular; if not, try another -pc_type.");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SolveOnce(Mat stock, Vec b, bool is_stock, Vec *x, Outcome *outcome, int *status) {
  System system;
  PetscFunctionBegin;
  PetscCall(CreateSystem(stock, b, is_stock, &system));
  const PetscErrorCode code = TimeSolver(&system, outcome);
  ProgressEnd();
  if (code && !FailureIsOutOfMemory()) PetscCall(ExplainError(system.ksp, code, status));
  PetscCall(code);
  PetscCall(VecDuplicate(b, x));
  PetscCall(VecCopy(system.x, *x));
  // Stock PETSc computes it, which trusts nothing that the device did.
  PetscCall(RelativeResidual(stock, b, *x, &outcome->true_residual));
  PetscCall(Describe(&system, outcome));
  PetscCall(KSPDestroy(&system.ksp));
  PetscCall(VecDestroy(&system.x));
  PetscCall(VecDestroy(&system.b));
  PetscCall(MatDestroy(&system.A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
