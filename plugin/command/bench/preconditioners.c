// Thirty iterations with a factor or with SOR: from a new KSP, and then again.
#include "plugin/command/bench/bench.h"

enum { ITERATIONS = 30, SET_UPS = 3 };

typedef struct {
  const char *iteration, *whole; // the names of the measures; `whole` may be NULL
  KSPType ksp;
  PCType pc;
} Method;

static PetscErrorCode Renew(const Method *method, BenchSystem *s) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(BenchSystemRenew(s, method->ksp, &pc));
  PetscCall(KSPSetTolerances(s->ksp, 0, 0, PETSC_DEFAULT, ITERATIONS));
  PetscCall(PCSetType(pc, method->pc));
  if (PetscGlobalSize == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCSetType(pc, PCBJACOBI));
  PetscCall(PetscOptionsSetValue(NULL, "-sub_pc_type", method->pc));
  PetscCall(PCSetFromOptions(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(const Method *method, BenchSystem *s) {
  PetscFunctionBegin;
  PetscCall(BenchSystemCreate(s));
  PetscCall(Renew(method, s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Leaves in x the preconditioner's action on b, which must be stock's.
static PetscErrorCode Apply(const BenchSystem *s) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPGetPC(s->ksp, &pc));
  PetscCall(PCApply(pc, s->b, s->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Each set-up has an empty pool. The median leaves out the one that compiles.
static PetscErrorCode Run(Bench *bench, int contender, const Method *method, const char subject[],
                          const BenchSystem *reference) {
  const int set_ups = method->whole ? (int)PetscMin(SET_UPS, bench->samples) : 0;
  Result whole = {.contender = contender}, iteration = whole;
  BenchSystem s = {0};
  double samples[SET_UPS];
  PetscFunctionBegin;
  PetscCall(BenchCreateMatrix(bench, contender, reference->A, &s.A));
  PetscCall(Create(method, &s));
  for (int i = 0; i < set_ups; i++) {
    PetscCall(Renew(method, &s));
    ocl_pool_drain();
    PetscCall(BenchTimeOnce(s.x, BenchSystemSolve, &s, 1, &samples[i]));
  }
  PetscCall(BenchTime(bench, s.x, BenchSystemSolve, &s, &iteration.seconds));
  PetscCall(BenchDivideByIterations(&iteration, s.ksp));
  PetscCall(Apply(&s));
  PetscCall(BenchVecIsClose(s.x, reference->x, &iteration.is_correct));
  PetscCall(BenchRecord(bench, method->iteration, subject, iteration));
  whole.is_correct = iteration.is_correct;
  if (set_ups) whole.seconds = BenchMedian(samples, set_ups);
  if (set_ups) PetscCall(BenchRecord(bench, method->whole, subject, whole));
  PetscCall(BenchSystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunAll(Bench *bench, const Method *method, const char subject[], Mat stock) {
  BenchSystem reference = {.A = stock};
  PetscFunctionBegin;
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(PetscObjectReference((PetscObject)stock));
  PetscCall(Create(method, &reference));
  PetscCall(Apply(&reference));
  for (int i = 0; i < bench->contender_count; i++)
    PetscCall(Run(bench, i, method, subject, &reference));
  PetscCall(BenchSystemDestroy(&reference));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchILU(Bench *bench, const char subject[], Mat stock) {
  static const Method method = {
      .iteration = "GMRES + ILU", .whole = "GMRES + ILU, all", .ksp = KSPGMRES, .pc = PCILU};
  return RunAll(bench, &method, subject, stock);
}

PetscErrorCode BenchICC(Bench *bench, const char subject[], Mat stock) {
  static const Method method = {
      .iteration = "CG + ICC", .whole = "CG + ICC, all", .ksp = KSPCG, .pc = PCICC};
  return RunAll(bench, &method, subject, stock);
}

PetscErrorCode BenchSOR(Bench *bench, const char subject[], Mat stock) {
  static const Method method = {
      .iteration = "GMRES + SOR", .whole = NULL, .ksp = KSPGMRES, .pc = PCSOR};
  return RunAll(bench, &method, subject, stock);
}
