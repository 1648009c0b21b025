// An iteration of MINRES for Stokes flow, as FEniCSx sets it up: a MATNEST and VECNESTs, and an
// additive field split with a multigrid cycle for the velocity and Jacobi for the pressure.
#include "plugin/command/bench/bench.h"
#include "plugin/command/problems/coupled.h"
#include "plugin/petscopencl.h"

enum { VELOCITY, PRESSURE, FIELDS };
enum { MOST_ITERATIONS = 1000 };

static const PetscReal tolerance = PetscDefined(USE_REAL_SINGLE) ? 1e-4 : 1e-6;

static PetscErrorCode CreateSystem(const Mat blocks[], BenchSystem *s) {
  const Mat parts[] = {blocks[STOKES_VISCOSITY], blocks[STOKES_GRADIENT], blocks[STOKES_DIVERGENCE],
                       NULL};
  Vec fields[FIELDS];
  PetscFunctionBegin;
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, FIELDS, NULL, FIELDS, NULL, parts, &s->A));
  PetscCall(MatCreateVecs(blocks[STOKES_DIVERGENCE], &fields[VELOCITY], &fields[PRESSURE]));
  for (int i = 0; i < FIELDS; i++) PetscCall(BenchFillRandom(fields[i], (uint64_t)i));
  PetscCall(VecCreateNest(PETSC_COMM_WORLD, FIELDS, NULL, fields, &s->b));
  for (int i = 0; i < FIELDS; i++) PetscCall(VecDestroy(&fields[i]));
  PetscCall(VecDuplicate(s->b, &s->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSolver(const Mat blocks[], PCType multigrid, BenchSystem *s) {
  const Mat parts[] = {blocks[STOKES_VISCOSITY], NULL, NULL, blocks[STOKES_MASS]};
  SCRATCH_ARRAY(KSP, solvers);
  IS sets[FIELDS];
  PetscInt count;
  PC pc, inner;
  Mat P;
  PetscFunctionBegin;
  PetscCall(BenchSystemRenew(s, KSPMINRES, &pc));
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, FIELDS, NULL, FIELDS, NULL, parts, &P));
  PetscCall(KSPSetOperators(s->ksp, s->A, P));
  PetscCall(PCSetType(pc, PCFIELDSPLIT));
  PetscCall(PCFieldSplitSetType(pc, PC_COMPOSITE_ADDITIVE));
  PetscCall(MatNestGetISs(P, sets, NULL));
  PetscCall(PCFieldSplitSetIS(pc, "u", sets[VELOCITY]));
  PetscCall(PCFieldSplitSetIS(pc, "p", sets[PRESSURE]));
  PetscCall(MatDestroy(&P));
  PetscCall(PCFieldSplitGetSubKSP(pc, &count, &solvers));
  for (int i = 0; i < FIELDS; i++) {
    PetscCall(KSPSetType(solvers[i], KSPPREONLY));
    PetscCall(KSPGetPC(solvers[i], &inner));
    PetscCall(PCSetType(inner, i == VELOCITY ? multigrid : PCJACOBI));
  }
  PetscCall(KSPSetFromOptions(s->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// MINRES stops on a norm that the preconditioner weights, which differs somewhat from the true one.
static PetscErrorCode Check(const BenchSystem *reference, Vec x, bool *is_correct) {
  enum { SLACK = 100 };
  PetscReal residual, size;
  PetscFunctionBegin;
  PetscCall(MatMult(reference->A, x, reference->x));
  PetscCall(VecAXPY(reference->x, -1, reference->b));
  PetscCall(VecNorm(reference->x, NORM_2, &residual));
  PetscCall(VecNorm(reference->b, NORM_2, &size));
  *is_correct = residual <= SLACK * tolerance * size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The solves converge, because -opencl_replace_amg gives up on one that does not. The warm-up sets
// the multigrid up.
static PetscErrorCode Run(Bench *bench, int contender, const char subject[], const Mat stock[],
                          const BenchSystem *reference) {
  Result result = {.contender = contender};
  Mat blocks[STOKES_BLOCKS];
  BenchSystem s = {0};
  Vec velocity;
  PetscFunctionBegin;
  for (int i = 0; i < STOKES_BLOCKS; i++)
    PetscCall(BenchCreateMatrix(bench, contender, stock[i], &blocks[i]));
  PetscCall(CreateSystem(blocks, &s));
  PetscCall(CreateSolver(blocks, bench->contenders[contender].is_amg ? PCAMGOPENCL : PCGAMG, &s));
  for (int i = 0; i < STOKES_BLOCKS; i++) PetscCall(MatDestroy(&blocks[i]));
  PetscCall(KSPSetTolerances(s.ksp, tolerance, 0, PETSC_DEFAULT, MOST_ITERATIONS));
  PetscCall(VecNestGetSubVec(s.x, VELOCITY, &velocity));
  PetscCall(BenchTime(bench, velocity, BenchSystemSolve, &s, &result.seconds));
  PetscCall(BenchCount(velocity, BenchSystemSolve, &s, &result));
  PetscCall(BenchDivideByIterations(&result, s.ksp));
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(Check(reference, s.x, &result.is_correct));
  PetscCall(BenchRecord(bench, "Stokes, MINRES + AMG", subject, result));
  PetscCall(BenchSystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchStokes(Bench *bench, const char subject[], Mat stock) {
  Mat blocks[STOKES_BLOCKS];
  BenchSystem reference = {0};
  PetscFunctionBegin;
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(StokesCreateBlocks(stock, blocks));
  PetscCall(CreateSystem(blocks, &reference));
  for (int i = 0; i < bench->contender_count; i++)
    PetscCall(Run(bench, i, subject, blocks, &reference));
  PetscCall(BenchSystemDestroy(&reference));
  for (int i = 0; i < STOKES_BLOCKS; i++) PetscCall(MatDestroy(&blocks[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
