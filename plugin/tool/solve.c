#include "plugin/device.h"
#include "plugin/petscopencl.h"
#include "plugin/tool/commands.h"
#include "plugin/tool/matrix_copy.h"
#include "plugin/tool/matrix_market.h"

#include <petscksp.h>

typedef struct {
  Mat A;
  Vec x, b;
  KSP ksp;
  double read_seconds, set_up_seconds, solve_seconds;
} Solve;

static PetscErrorCode ReadSystem(const char file[], Solve *solve) {
  const double start = MPI_Wtime();
  PetscInt rows, columns;
  Mat stock;
  PetscFunctionBegin;
  PetscCall(MatrixMarketRead(PETSC_COMM_WORLD, file, &stock));
  PetscCall(MatGetSize(stock, &rows, &columns));
  PetscCheck(rows == columns, PETSC_COMM_WORLD, PETSC_ERR_ARG_SIZ,
             "%s has %" PetscInt_FMT " rows and %" PetscInt_FMT " columns; solve needs a square "
             "matrix",
             file, rows, columns);
  PetscCall(MatAssembleCopy(stock, MATAIJOPENCL, true, &solve->A));
  PetscCall(MatDestroy(&stock));
  solve->read_seconds = MPI_Wtime() - start;
  PetscCall(MatCreateVecs(solve->A, &solve->x, &solve->b));
  PetscCall(VecSetFromOptions(solve->x));
  PetscCall(VecSetFromOptions(solve->b));
  PetscCall(VecSet(solve->b, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunSolver(Solve *solve) {
  PetscReal norm;
  PetscFunctionBegin;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solve->ksp));
  PetscCall(KSPSetOperators(solve->ksp, solve->A, solve->A));
  PetscCall(KSPSetFromOptions(solve->ksp));
  const double start = MPI_Wtime();
  PetscCall(KSPSetUp(solve->ksp));
  PetscCall(KSPSetUpOnBlocks(solve->ksp));
  solve->set_up_seconds = MPI_Wtime() - start;
  PetscCall(KSPSolve(solve->ksp, solve->b, solve->x));
  PetscCall(VecNorm(solve->x, NORM_2, &norm)); // waits for the device
  solve->solve_seconds = MPI_Wtime() - start - solve->set_up_seconds;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TrueResidual(const Solve *solve, PetscReal *relative) {
  PetscReal norm_b;
  Vec residual;
  PetscFunctionBegin;
  PetscCall(VecDuplicate(solve->b, &residual));
  PetscCall(MatResidual(solve->A, solve->b, solve->x, residual));
  PetscCall(VecNorm(residual, NORM_2, relative));
  PetscCall(VecNorm(solve->b, NORM_2, &norm_b));
  if (norm_b > 0) *relative /= norm_b;
  PetscCall(VecDestroy(&residual));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrintProblem(const Solve *solve) {
  PetscInt rows;
  MatInfo info;
  MatType mat_type;
  KSPType ksp_type;
  PCType pc_type;
  PC pc;
  PetscFunctionBegin;
  PetscCall(MatGetSize(solve->A, &rows, NULL));
  PetscCall(MatGetInfo(solve->A, MAT_GLOBAL_SUM, &info));
  PetscCall(MatGetType(solve->A, &mat_type));
  PetscCall(KSPGetType(solve->ksp, &ksp_type));
  PetscCall(KSPGetPC(solve->ksp, &pc));
  PetscCall(PCGetType(pc, &pc_type));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "device:         %s\n"
                        "matrix:         %" PetscInt_FMT " rows, %.0f entries, %s, %d rank%s\n"
                        "solver:         %s with %s\n",
                        ocl_is_open() ? ocl.device.name : "none", rows, info.nz_used, mat_type,
                        PetscGlobalSize, PetscGlobalSize > 1 ? "s" : "", ksp_type, pc_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrintOutcome(const Solve *solve, int *status) {
  KSPConvergedReason reason;
  PetscInt iterations;
  PetscReal residual;
  PetscFunctionBegin;
  PetscCall(KSPGetConvergedReason(solve->ksp, &reason));
  PetscCall(KSPGetIterationNumber(solve->ksp, &iterations));
  PetscCall(TrueResidual(solve, &residual));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "reason:         %s\n"
                        "iterations:     %" PetscInt_FMT "\n"
                        "true residual:  %.3e (|b - Ax| / |b|)\n"
                        "seconds:        %.3f to read, %.3f to set up, %.3f to solve\n",
                        KSPConvergedReasons[reason], iterations, (double)residual,
                        solve->read_seconds, solve->set_up_seconds, solve->solve_seconds));
  if (reason > 0) PetscFunctionReturn(PETSC_SUCCESS);
  *status = STATUS_NOT_CONVERGED;
  PetscCall(PluginWarn(reason == KSP_DIVERGED_ITS
                           ? "the solve did not converge. Raise -ksp_max_it, or try a stronger "
                             "-pc_type, or -ksp_type cg if the matrix is positive definite."
                           : "the solve did not converge. Try another -pc_type (jacobi, lu) or "
                             "-ksp_type (gmres, bcgs)."));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CommandSolve(const char file[], int *status) {
  Solve solve = {0};
  PetscFunctionBegin;
  PetscCheck(file, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "solve needs a matrix: petsc-opencl solve A.mtx[.gz] [OPTION...]");
  PetscCall(ReadSystem(file, &solve));
  PetscCall(RunSolver(&solve));
  PetscCall(PrintProblem(&solve));
  PetscCall(PrintOutcome(&solve, status));
  PetscCall(KSPDestroy(&solve.ksp));
  PetscCall(VecDestroy(&solve.x));
  PetscCall(VecDestroy(&solve.b));
  PetscCall(MatDestroy(&solve.A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
