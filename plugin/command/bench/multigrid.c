// CG with algebraic multigrid, to a fixed residual for a right-hand side of ones: from a new KSP,
// again, and after new values.
#include "plugin/command/bench/bench.h"
#include "plugin/mat/mat.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/create.h"

enum { FIRST, ALL, SOLVE, NEW_VALUES, UPDATE, MEASURES };
enum { MOST_SET_UPS = 5, MOST_ITERATIONS = 2000 };

static const char *const measures[MEASURES] = {[FIRST] = "CG + AMG, first",
                                               [ALL] = "CG + AMG, all",
                                               [SOLVE] = "CG + AMG, solve",
                                               [NEW_VALUES] = "CG + AMG, new values",
                                               [UPDATE] = "the same, less upload"};

static PetscReal Tolerance(void) {
  return PetscMax((PetscReal)1e-8, 1000 * PETSC_MACHINE_EPSILON);
}

static PetscErrorCode Renew(PCType type, BenchSystem *s) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(BenchSystemRenew(s, KSPCG, &pc));
  PetscCall(KSPSetNormType(s->ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetTolerances(s->ksp, Tolerance(), 0, PETSC_DEFAULT, MOST_ITERATIONS));
  PetscCall(PCSetType(pc, type));
  PetscCall(KSPSetFromOptions(s->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The recurrence's residual drifts from the true one, the more the worse the condition.
static PetscErrorCode Check(Mat stock, const BenchSystem *s, Result *result) {
  enum { DRIFT = 100 };
  PetscReal residual, size;
  SCRATCH_VEC(r);
  PetscFunctionBegin;
  PetscCall(KSPGetIterationNumber(s->ksp, &result->iterations));
  PetscCall(MatCreateVecs(stock, NULL, &r));
  PetscCall(MatResidual(stock, s->b, s->x, r));
  PetscCall(VecNorm(r, NORM_2, &residual));
  PetscCall(VecNorm(s->b, NORM_2, &size));
  result->is_correct = residual <= DRIFT * Tolerance() * size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first has an empty pool, and loads or builds the kernels that no earlier case has used.
static PetscErrorCode TimeSetUps(PCType type, PetscInt count, BenchSystem *s, Result results[]) {
  double samples[1 + MOST_SET_UPS] = {0};
  PetscFunctionBegin;
  ocl_pool_drain();
  ocl.counters.peak_bytes_held = ocl.counters.bytes_held;
  for (PetscInt i = 0; i <= count; i++) {
    PetscCall(Renew(type, s));
    PetscCall(BenchTimeOnce(s->x, BenchSystemSolve, s, 1, &samples[i]));
  }
  results[FIRST].seconds = samples[0];
  results[ALL].seconds = BenchMedian(samples + 1, count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Ours brings only the CSR up to date here. Another type has no call for that but a product.
static PetscErrorCode Upload(void *context) {
  const BenchSystem *s = context;
  DistributedRows rows;
  return MatIsOpenCL(s->A) ? MatStoreGetDevice(s->A, OCL_READ, &rows) : MatMult(s->A, s->b, s->x);
}

static PetscErrorCode TimeNewValues(Mat stock, PetscInt count, BenchSystem *s, Result results[]) {
  double updates[1 + MOST_SET_UPS], totals[1 + MOST_SET_UPS];
  PetscFunctionBegin;
  for (PetscInt i = 0; i <= count; i++) {
    PetscCall(BenchRenewValues(stock, s->A));
    PetscCall(BenchTimeOnce(s->x, Upload, s, 1, &totals[i]));
    PetscCall(BenchTimeOnce(s->x, BenchSystemSolve, s, 1, &updates[i]));
    totals[i] += updates[i];
  }
  results[NEW_VALUES].seconds = BenchMedian(totals + 1, count);
  results[UPDATE].seconds = BenchMedian(updates + 1, count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NotePeakMemory(Mat A, Result *result) {
  PetscInt rows;
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  const double csr_bytes = info.nz_used * (double)(sizeof(PetscScalar) + sizeof(cl_uint)) +
                           (double)(rows + 1) * sizeof(cl_uint);
  result->memory_over_csr = rows ? (double)ocl.counters.peak_bytes_held / csr_bytes : 0;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &result->memory_over_csr, 1, MPI_DOUBLE, MPI_MAX,
                             PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, int contender, const char subject[], Mat stock) {
  const PCType type = bench->contenders[contender].is_amg ? PCAMGOPENCL : PCGAMG;
  const PetscInt count = PetscMin(MOST_SET_UPS, bench->samples);
  Result results[MEASURES] = {{.contender = contender}};
  MatNullSpace modes;
  BenchSystem s = {0};
  PetscFunctionBegin;
  for (int i = 1; i < MEASURES; i++) results[i] = results[0];
  PetscCall(BenchCreateMatrix(bench, contender, stock, &s.A));
  PetscCall(MatGetNearNullSpace(stock, &modes));
  PetscCall(MatSetNearNullSpace(s.A, modes));
  PetscCall(BenchSystemCreate(&s));
  PetscCall(VecSet(s.b, 1));
  PetscCall(TimeSetUps(type, count, &s, results));
  PetscCall(Check(stock, &s, &results[FIRST]));
  PetscCall(Check(stock, &s, &results[ALL]));
  if (MatHasOurName(s.A)) PetscCall(NotePeakMemory(stock, &results[ALL]));
  PetscCall(BenchTime(bench, s.x, BenchSystemSolve, &s, &results[SOLVE].seconds));
  PetscCall(Check(stock, &s, &results[SOLVE]));
  PetscCall(TimeNewValues(stock, count, &s, results));
  PetscCall(Check(stock, &s, &results[UPDATE]));
  PetscCall(Check(stock, &s, &results[NEW_VALUES]));
  if (MatHasOurName(s.A)) PetscCall(NotePeakMemory(stock, &results[NEW_VALUES]));
  for (int i = 0; i < MEASURES; i++)
    PetscCall(BenchRecord(bench, measures[i], subject, results[i]));
  PetscCall(BenchSystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchMultigrid(Bench *bench, const char subject[], Mat stock) {
  PetscFunctionBegin;
  for (int i = 0; i < bench->contender_count; i++) PetscCall(Run(bench, i, subject, stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}
