// A solve by one of PETSc's Krylov methods with Jacobi, over its number of iterations.
#include "plugin/command/bench/bench.h"
#include "plugin/vec/create.h"

static const PetscReal tolerance = PetscDefined(USE_REAL_SINGLE) ? 1e-4 : 1e-8;

enum { MANY_ITERATIONS = 120 }; // four cycles of GMRES

typedef struct {
  const char *measure;
  KSPType type;
  PetscInt most_iterations;
} Method;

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

static PetscErrorCode CreateSystem(const Method *method, PetscBool has_ghosts,
                                   BenchSystem *system) {
  PetscInt most = method->most_iterations;
  Mat A = system->A;
  PC pc;
  PetscFunctionBegin;
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-ksp_max_it", &most, NULL));
  PetscCall(has_ghosts ? CreateGhosted(A, &system->x) : MatCreateVecs(A, &system->x, NULL));
  PetscCall(VecDuplicate(system->x, &system->b));
  PetscCall(BenchFillRandom(system->b, 1));
  PetscCall(BenchSystemRenew(system, method->type, &pc));
  // Jacobi puts the spectrum of a weighted Laplacian below 2.
  PetscCall(KSPChebyshevSetEigenvalues(system->ksp, 2, 0.01));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(KSPSetTolerances(system->ksp, tolerance, 0, PETSC_DEFAULT, most));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The residual that the solver reports must be the one that stock PETSc finds for its x.
static PetscErrorCode Check(const BenchSystem *system, Mat stock, bool *is_correct) {
  PetscReal reported, found, start;
  SCRATCH_VEC(diagonal);
  SCRATCH_VEC(residual);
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
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const Method *method, const char subject[], Mat stock) {
  PetscFunctionBegin;
  for (int i = 0; i < bench->contender_count; i++) {
    Result result = {.contender = i};
    BenchSystem system = {0};
    const size_t bytes_before = ocl.counters.bytes_in_use;
    PetscCall(BenchCreateMatrix(bench, i, stock, &system.A));
    PetscCall(CreateSystem(method, bench->contenders[i].takeover, &system));
    PetscCall(BenchTime(bench, system.x, BenchSystemSolve, &system, &result.seconds));
    PetscCall(BenchCount(system.x, BenchSystemSolve, &system, &result));
    PetscCall(BenchDivideByIterations(&result, system.ksp));
    result.device_bytes = (double)(ocl.counters.bytes_in_use - bytes_before);
    BenchSelect(bench, BENCH_REFERENCE);
    PetscCall(Check(&system, stock, &result.is_correct));
    PetscCall(BenchRecord(bench, method->measure, subject, result));
    PetscCall(BenchSystemDestroy(&system));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchCG(Bench *bench, const char subject[], Mat stock) {
  static const Method method = {
      .measure = "CG + Jacobi", .type = KSPCG, .most_iterations = PETSC_DEFAULT};
  return Run(bench, &method, subject, stock);
}

PetscErrorCode BenchKrylov(Bench *bench, const char subject[], Mat stock) {
  static const Method methods[] = {
      {.measure = "BiCGStab + Jacobi", .type = KSPBCGS, .most_iterations = MANY_ITERATIONS},
      {.measure = "GMRES + Jacobi", .type = KSPGMRES, .most_iterations = MANY_ITERATIONS},
      {.measure = "Chebyshev + Jacobi", .type = KSPCHEBYSHEV, .most_iterations = MANY_ITERATIONS},
      {.measure = "pipelined CG + Jacobi", .type = KSPPIPECG, .most_iterations = PETSC_DEFAULT}};
  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(methods); i++)
    PetscCall(Run(bench, &methods[i], subject, stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}
