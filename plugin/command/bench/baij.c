// An iteration of GMRES on a BAIJ matrix, with block ILU(1) on each rank and with block SOR. No
// named type is BAIJ, so only stock PETSc and takeover compete.
#include "plugin/command/bench/bench.h"
#include "plugin/command/problems/coupled.h"
#include "plugin/command/problems/matrix_copy.h"
#include "plugin/mat/family.h"
#include "plugin/petsc/names.h"

enum { ITERATIONS = 30 };

typedef struct {
  const char *measure;
  PCType pc;
} Method;

// Block Jacobi makes its inner solver in its set-up, so only an option reaches that in time. The
// prefix keeps the option from the other cases.
static PetscErrorCode CreateSystem(const Method *method, Mat A, BenchSystem *s) {
  const bool has_factor = IsAmong(method->pc, PCILU),
             has_blocks = has_factor && PetscGlobalSize > 1;
  PC pc;
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)A));
  s->A = A;
  PetscCall(BenchSystemCreate(s));
  PetscCall(BenchSystemRenew(s, KSPGMRES, &pc));
  PetscCall(KSPSetTolerances(s->ksp, 10 * PETSC_MACHINE_EPSILON, 0, PETSC_DEFAULT, ITERATIONS));
  PetscCall(KSPSetOptionsPrefix(s->ksp, "baij_"));
  PetscCall(PCSetType(pc, has_blocks ? PCBJACOBI : method->pc));
  if (has_factor) PetscCall(PCFactorSetLevels(pc, 1));
  if (has_blocks) PetscCall(PetscOptionsSetValue(NULL, "-baij_sub_pc_factor_levels", "1"));
  PetscCall(KSPSetFromOptions(s->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The iterate must be the one that stock PETSc reaches.
static PetscErrorCode Run(Bench *bench, int contender, const Method *method, const char subject[],
                          Mat A, Vec expected) {
  Result result = {.contender = contender};
  BenchSystem s = {0};
  PetscFunctionBegin;
  PetscCall(CreateSystem(method, A, &s));
  PetscCall(BenchTime(bench, s.x, BenchSystemSolve, &s, &result.seconds));
  PetscCall(BenchDivideByIterations(&result, s.ksp));
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(BenchVecIsClose(s.x, expected, &result.is_correct));
  PetscCall(BenchRecord(bench, method->measure, subject, result));
  PetscCall(BenchSystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchBAIJ(Bench *bench, const char subject[], Mat stock) {
  static const Method methods[] = {{.measure = "GMRES + block ILU(1)", .pc = PCILU},
                                   {.measure = "GMRES + block SOR", .pc = PCSOR}};
  SCRATCH_MAT(rows);
  SCRATCH_MAT(plain);
  SCRATCH_MAT(taken_over);
  PetscFunctionBegin;
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(MatrixCreateBlocked(stock, &rows));
  PetscCall(MatAssembleCopy(rows, MATBAIJ, false, &plain));
  for (size_t m = 0; m < PETSC_STATIC_ARRAY_LENGTH(methods); m++) {
    BenchSystem reference = {0};
    PetscCall(CreateSystem(&methods[m], plain, &reference));
    PetscCall(BenchSystemSolve(&reference));
    for (int i = 0; i < bench->contender_count; i++) {
      const bool is_takeover = bench->contenders[i].takeover;
      if (!IsAmong(bench->contenders[i].type, MATAIJ " " MATBAIJ)) continue;
      BenchSelect(bench, i);
      if (is_takeover && !taken_over) PetscCall(MatAssembleCopy(rows, MATBAIJ, false, &taken_over));
      PetscCall(Run(bench, i, &methods[m], subject, is_takeover ? taken_over : plain, reference.x));
    }
    PetscCall(BenchSystemDestroy(&reference));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
