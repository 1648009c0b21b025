// An iteration of PETSc's CG with Jacobi.
#include "plugin/tool/bench/bench.h"

enum { ITERATIONS = 100 };

typedef struct {
  KSP ksp;
  Vec x, b;
} System;

static PetscErrorCode Solve(void *context) {
  const System *system = context;
  return KSPSolve(system->ksp, system->b, system->x);
}

static PetscErrorCode CreateSystem(Mat A, System *system) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, &system->x, &system->b));
  PetscCall(BenchFillRandom(system->b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &system->ksp));
  PetscCall(KSPSetOperators(system->ksp, A, A));
  PetscCall(KSPSetType(system->ksp, KSPCG));
  PetscCall(KSPGetPC(system->ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(KSPSetTolerances(system->ksp, PETSC_MACHINE_EPSILON, 0, PETSC_DEFAULT, ITERATIONS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The residual that the solver reports must be the one that stock PETSc finds for its x.
static PetscErrorCode Check(const System *system, Mat stock, bool *is_correct) {
  PetscReal reported, found, start;
  Vec diagonal, residual;
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(stock, &diagonal, &residual));
  PetscCall(MatGetDiagonal(stock, diagonal));
  PetscCall(VecPointwiseDivide(residual, system->b, diagonal));
  PetscCall(VecNorm(residual, NORM_2, &start));
  PetscCall(MatResidual(stock, system->b, system->x, residual));
  PetscCall(VecPointwiseDivide(residual, residual, diagonal));
  PetscCall(VecNorm(residual, NORM_2, &found));
  PetscCall(KSPGetResidualNorm(system->ksp, &reported));
  *is_correct = BenchIsClose(PetscAbsReal(found - reported), start) && found < start;
  PetscCall(VecDestroy(&diagonal));
  PetscCall(VecDestroy(&residual));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchCG(Bench *bench, const char subject[], Mat stock) {
  PetscFunctionBegin;
  for (int i = 0; i < bench->contender_count; i++) {
    Result result = {.contender = i};
    System system;
    PetscInt iterations;
    Mat A;
    PetscCall(BenchCreateMatrix(bench, i, stock, &A));
    PetscCall(CreateSystem(A, &system));
    PetscCall(BenchTime(bench, system.x, Solve, &system, &result.seconds));
    PetscCall(KSPGetIterationNumber(system.ksp, &iterations));
    result.seconds /= (double)PetscMax(iterations, 1);
    PetscCall(Check(&system, stock, &result.is_correct));
    PetscCall(BenchRecord(bench, "CG + Jacobi iteration", subject, result));
    PetscCall(KSPDestroy(&system.ksp));
    PetscCall(VecDestroy(&system.x));
    PetscCall(VecDestroy(&system.b));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
