// Thirty iterations with a factor or with SOR: from a new KSP, and then again.
#include "plugin/tool/bench/bench.h"

enum { ITERATIONS = 30, SET_UPS = 3 };

typedef struct {
  const char *iteration, *whole;
  KSPType ksp;
  PCType pc;
} Method;

typedef struct {
  const Method *method;
  Mat A;
  Vec x, b;
  KSP ksp;
} System;

static PetscErrorCode Renew(System *s) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPDestroy(&s->ksp));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &s->ksp));
  PetscCall(KSPSetOperators(s->ksp, s->A, s->A));
  PetscCall(KSPSetType(s->ksp, s->method->ksp));
  PetscCall(KSPSetTolerances(s->ksp, 0, 0, PETSC_DEFAULT, ITERATIONS));
  PetscCall(KSPGetPC(s->ksp, &pc));
  PetscCall(PCSetType(pc, s->method->pc));
  if (PetscGlobalSize == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCSetType(pc, PCBJACOBI));
  PetscCall(PetscOptionsSetValue(NULL, "-sub_pc_type", s->method->pc));
  PetscCall(PCSetFromOptions(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(void *context) {
  const System *s = context;
  return KSPSolve(s->ksp, s->b, s->x);
}

static PetscErrorCode Create(System *s) {
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(s->A, &s->x, &s->b));
  PetscCall(BenchFillRandom(s->b, 1));
  PetscCall(MatMult(s->A, s->b, s->x)); // moves them all to their device, outside the times
  PetscCall(Renew(s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(System *s) {
  PetscFunctionBegin;
  PetscCall(KSPDestroy(&s->ksp));
  PetscCall(VecDestroy(&s->x));
  PetscCall(VecDestroy(&s->b));
  PetscCall(MatDestroy(&s->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Leaves in x the preconditioner's action on b, which must be stock's.
static PetscErrorCode Apply(const System *s) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPGetPC(s->ksp, &pc));
  PetscCall(PCApply(pc, s->b, s->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Each set-up has an empty pool. The median leaves out the one that compiles.
static PetscErrorCode Run(Bench *bench, int contender, const char subject[],
                          const System *reference) {
  const int set_ups = reference->method->whole ? (int)PetscMin(SET_UPS, bench->samples) : 0;
  Result whole = {.contender = contender}, iteration = whole;
  System s = {.method = reference->method};
  double samples[SET_UPS];
  PetscInt iterations;
  PetscFunctionBegin;
  PetscCall(BenchCreateMatrix(bench, contender, reference->A, &s.A));
  PetscCall(Create(&s));
  for (int i = 0; i < set_ups; i++) {
    PetscCall(Renew(&s));
    ocl_pool_drain();
    PetscCall(BenchTimeOnce(s.x, Solve, &s, 1, &samples[i]));
  }
  PetscCall(BenchTime(bench, s.x, Solve, &s, &iteration.seconds));
  PetscCall(KSPGetIterationNumber(s.ksp, &iterations));
  iteration.seconds /= (double)PetscMax(iterations, 1);
  PetscCall(Apply(&s));
  PetscCall(BenchVecIsClose(s.x, reference->x, &iteration.is_correct));
  PetscCall(BenchRecord(bench, s.method->iteration, subject, iteration));
  whole.is_correct = iteration.is_correct;
  if (set_ups) whole.seconds = BenchMedian(samples, set_ups);
  if (set_ups) PetscCall(BenchRecord(bench, s.method->whole, subject, whole));
  PetscCall(Destroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunAll(Bench *bench, const Method *method, const char subject[], Mat stock) {
  System reference = {.method = method, .A = stock};
  PetscFunctionBegin;
  BenchSelect(bench, -1);
  PetscCall(PetscObjectReference((PetscObject)stock));
  PetscCall(Create(&reference));
  PetscCall(Apply(&reference));
  for (int i = 0; i < bench->contender_count; i++) PetscCall(Run(bench, i, subject, &reference));
  PetscCall(Destroy(&reference));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchILU(Bench *bench, const char subject[], Mat stock) {
  static const Method method = {"GMRES + ILU", "GMRES + ILU, all", KSPGMRES, PCILU};
  return RunAll(bench, &method, subject, stock);
}

PetscErrorCode BenchICC(Bench *bench, const char subject[], Mat stock) {
  static const Method method = {"CG + ICC", "CG + ICC, all", KSPCG, PCICC};
  return RunAll(bench, &method, subject, stock);
}

PetscErrorCode BenchSOR(Bench *bench, const char subject[], Mat stock) {
  static const Method method = {"GMRES + SOR", NULL, KSPGMRES, PCSOR};
  return RunAll(bench, &method, subject, stock);
}
