// One timed solve.
#include "plugin/command/common/commands.h"
#include "plugin/command/common/failure.h"
#include "plugin/command/common/progress.h"
#include "plugin/command/problems/matrix_copy.h"
#include "plugin/command/solve/solve.h"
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

// SBAIJ takes the lower triangle from the upper one.
static PetscErrorCode CheckCopy(Mat stock, Mat copy) {
  PetscBool is_halved, is_equal = PETSC_TRUE;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)copy, &is_halved, MATSEQSBAIJ, MATMPISBAIJ, ""));
  if (is_halved) PetscCall(MatMultEqual(stock, copy, 1, &is_equal));
  PetscCheck(is_equal, PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG,
             "-mat_type sbaij needs a symmetric matrix, and this one is not");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Our multigrid would take even a stock matrix to the device.
static PetscErrorCode MakeStock(KSP ksp) {
  PetscBool is_ours;
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_FALSE));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCAMGOPENCL, &is_ours));
  if (is_ours) PetscCall(PCSetType(pc, PCGAMG));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSystem(Mat stock, Vec b, bool is_stock, System *system) {
  PetscFunctionBegin;
  system->A = stock;
  PetscCall(is_stock ? PetscObjectReference((PetscObject)stock)
                     : MatAssembleCopy(stock, MATAIJOPENCL, true, &system->A));
  PetscCall(CheckCopy(stock, system->A));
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

// By stock PETSc, which trusts nothing that the device did.
static PetscErrorCode TrueResidual(Mat stock, Vec b, Vec x, PetscReal *relative) {
  PetscReal norm_b;
  Vec residual;
  PetscFunctionBegin;
  PetscCall(VecDuplicate(b, &residual));
  PetscCall(MatResidual(stock, b, x, residual));
  PetscCall(VecNorm(residual, NORM_2, relative));
  PetscCall(VecNorm(b, NORM_2, &norm_b));
  if (norm_b > 0) *relative /= norm_b;
  PetscCall(VecDestroy(&residual));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyTypeName(void *object, char name[TYPE_NAME_SIZE]) {
  const char *type;
  PetscFunctionBegin;
  PetscCall(PetscObjectGetType(object, &type));
  PetscCall(PetscStrncpy(name, type, TYPE_NAME_SIZE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Describe(const System *system, Outcome *outcome) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPGetPC(system->ksp, &pc));
  PetscCall(CopyTypeName(system->A, outcome->mat_type));
  PetscCall(CopyTypeName(system->ksp, outcome->ksp_type));
  PetscCall(CopyTypeName(pc, outcome->pc_type));
  PetscCall(KSPGetTolerances(system->ksp, &outcome->tolerance, NULL, NULL, NULL));
  PetscCall(KSPGetConvergedReason(system->ksp, &outcome->reason));
  PetscCall(KSPGetIterationNumber(system->ksp, &outcome->iterations));
  // A direct solve looks at no residual.
  if (outcome->reason > 0 && PetscIsInfOrNanReal(outcome->true_residual))
    outcome->reason = KSP_DIVERGED_NANORINF;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SolveOnce(Mat stock, Vec b, bool is_stock, Vec *x, Outcome *outcome, int *status) {
  System system;
  PetscFunctionBegin;
  PetscCall(CreateSystem(stock, b, is_stock, &system));
  const PetscErrorCode code = TimeSolver(&system, outcome);
  ProgressEnd();
  if (code == PETSC_ERR_MAT_LU_ZRPVT || code == PETSC_ERR_MAT_CH_ZRPVT ||
      code == PETSC_ERR_NOT_CONVERGED) {
    *status = STATUS_NOT_CONVERGED;
    FailureAdvise("The solve failed. The matrix may be singular; if not, try another -pc_type.");
  }
  PetscCall(code);
  PetscCall(VecDuplicate(b, x));
  PetscCall(VecCopy(system.x, *x));
  PetscCall(TrueResidual(stock, b, *x, &outcome->true_residual));
  PetscCall(Describe(&system, outcome));
  PetscCall(KSPDestroy(&system.ksp));
  PetscCall(VecDestroy(&system.x));
  PetscCall(VecDestroy(&system.b));
  PetscCall(MatDestroy(&system.A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
