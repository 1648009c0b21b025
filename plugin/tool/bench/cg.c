// A solve by PETSc's CG with Jacobi, over its number of iterations.
#include "plugin/tool/bench/bench.h"

static const PetscReal tolerance = PetscDefined(USE_REAL_SINGLE) ? 1e-4 : 1e-8;

typedef struct {
  KSP ksp;
  Vec x, b;
} System;

static PetscErrorCode Solve(void *context) {
  const System *system = context;
  return KSPSolve(system->ksp, system->b, system->x);
}

// Each rank's one ghost is the entry that follows its own.
static PetscErrorCode CreateGhosted(Mat A, Vec *v) {
  PetscInt first, end, all;
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(MatGetSize(A, &all, NULL));
  const PetscInt ghost = end % all;
  PetscCall(VecCreateGhost(PETSC_COMM_WORLD, end - first, all, 1, &ghost, v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSystem(Mat A, PetscBool has_ghosts, System *system) {
  PetscInt most = PETSC_DEFAULT;
  PC pc;
  PetscFunctionBegin;
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-ksp_max_it", &most, NULL));
  PetscCall(has_ghosts ? CreateGhosted(A, &system->x) : MatCreateVecs(A, &system->x, NULL));
  PetscCall(VecDuplicate(system->x, &system->b));
  PetscCall(BenchFillRandom(system->b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &system->ksp));
  PetscCall(KSPSetOperators(system->ksp, A, A));
  PetscCall(KSPSetType(system->ksp, KSPCG));
  PetscCall(KSPGetPC(system->ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(KSPSetTolerances(system->ksp, tolerance, 0, PETSC_DEFAULT, most));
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
    const size_t bytes_before = ocl.counters.bytes_in_use;
    PetscCall(BenchCreateMatrix(bench, i, stock, &A));
    PetscCall(CreateSystem(A, bench->contenders[i].takeover, &system));
    PetscCall(BenchTime(bench, system.x, Solve, &system, &result.seconds));
    PetscCall(KSPGetIterationNumber(system.ksp, &iterations));
    result.seconds /= (double)PetscMax(iterations, 1);
    result.device_bytes = (double)(ocl.counters.bytes_in_use - bytes_before);
    BenchSelect(bench, -1);
    PetscCall(Check(&system, stock, &result.is_correct));
    PetscCall(BenchRecord(bench, "CG + Jacobi iteration", subject, result));
    PetscCall(KSPDestroy(&system.ksp));
    PetscCall(VecDestroy(&system.x));
    PetscCall(VecDestroy(&system.b));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
