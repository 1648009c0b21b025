// COO assembly: the pattern, the first values, which also assemble it, and later values.
#include "plugin/command/bench/bench.h"
#include "plugin/command/problems/matrices.h"
#include "plugin/vec/create.h"

enum { ASSEMBLIES = 3 };

typedef struct {
  Mat A;
  Vec x, y;
  PetscInt count, *rows, *columns;
  PetscInt *given_rows, *given_columns; // copies, which PETSc may overwrite
  PetscScalar *values;
} Entries;

static void EntriesRelease(Entries *self) {
  (void)PetscFree5(self->rows, self->columns, self->given_rows, self->given_columns, self->values);
}

static void Swap(Entries *e, PetscInt a, PetscInt b) {
  const PetscInt row = e->rows[a], column = e->columns[a];
  const PetscScalar value = e->values[a];
  e->rows[a] = e->rows[b], e->columns[a] = e->columns[b], e->values[a] = e->values[b];
  e->rows[b] = row, e->columns[b] = column, e->values[b] = value;
}

static PetscErrorCode ListEntries(Mat stock, bool shuffles, Entries *e) {
  PetscInt first, end, length;
  const PetscInt *columns;
  const PetscScalar *values;
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatGetInfo(stock, MAT_LOCAL, &info));
  const size_t count = (size_t)info.nz_used;
  PetscCall(PetscMalloc5(count, &e->rows, count, &e->columns, count, &e->given_rows, count,
                         &e->given_columns, count, &e->values));
  PetscCall(MatGetOwnershipRange(stock, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    PetscCall(MatGetRow(stock, row, &length, &columns, &values));
    for (PetscInt k = 0; k < length; k++, e->count++)
      e->rows[e->count] = row, e->columns[e->count] = columns[k], e->values[e->count] = values[k];
    PetscCall(MatRestoreRow(stock, row, &length, &columns, &values));
  }
  for (PetscInt k = 1; shuffles && k < e->count; k++)
    Swap(e, k, (PetscInt)(RandomAt(3, (uint64_t)k) * (double)(k + 1)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Preallocate(void *context) {
  const Entries *e = context;
  return MatSetPreallocationCOO(e->A, e->count, e->given_rows, e->given_columns);
}

static PetscErrorCode SetValues(void *context) {
  const Entries *e = context;
  return MatSetValuesCOO(e->A, e->values, INSERT_VALUES);
}

// Each sample has a new matrix and an empty pool.
static PetscErrorCode Renew(Entries *e, Mat stock, MatType type) {
  PetscLayout rows, columns;
  PetscFunctionBegin;
  PetscCall(MatDestroy(&e->A));
  PetscCall(MatGetLayouts(stock, &rows, &columns));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &e->A));
  PetscCall(MatSetLayouts(e->A, rows, columns));
  PetscCall(MatSetType(e->A, type));
  if (!e->x) PetscCall(MatCreateVecs(e->A, &e->x, &e->y));
  PetscCall(PetscArraycpy(e->given_rows, e->rows, e->count));
  PetscCall(PetscArraycpy(e->given_columns, e->columns, e->count));
  ocl_pool_drain();
  ocl.counters.peak_bytes_held = ocl.counters.bytes_held;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(const Entries *e, Vec expected, bool *is_correct) {
  PetscFunctionBegin;
  PetscCall(BenchFillRandom(e->x, 1));
  PetscCall(MatMult(e->A, e->x, e->y));
  PetscCall(BenchVecIsClose(e->y, expected, is_correct));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, int contender, const char subject[], Mat stock,
                          Vec expected, Entries *e) {
  Result pattern = {.contender = contender}, first = pattern, later = pattern;
  double patterns[ASSEMBLIES], firsts[ASSEMBLIES];
  PetscFunctionBegin;
  BenchSelect(bench, contender);
  const int assemblies = (int)PetscMin(ASSEMBLIES, bench->samples);
  for (int i = 0; i < assemblies; i++) {
    PetscCall(Renew(e, stock, bench->contenders[contender].type));
    const size_t before = ocl.counters.bytes_held;
    PetscCall(BenchTimeOnce(e->x, Preallocate, e, 1, &patterns[i]));
    PetscCall(BenchTimeOnce(e->x, SetValues, e, 1, &firsts[i]));
    pattern.bytes_an_entry =
        (double)(ocl.counters.peak_bytes_held - before) / (double)PetscMax(e->count, 1);
  }
  pattern.seconds = BenchMedian(patterns, assemblies);
  first.seconds = BenchMedian(firsts, assemblies);
  PetscCall(Check(e, expected, &first.is_correct));
  pattern.is_correct = first.is_correct;
  PetscCall(MatZeroEntries(e->A));
  PetscCall(BenchTime(bench, e->x, SetValues, e, &later.seconds));
  PetscCall(Check(e, expected, &later.is_correct));
  PetscCall(MatDestroy(&e->A));
  PetscCall(VecDestroy(&e->x));
  PetscCall(VecDestroy(&e->y));
  PetscCall(BenchRecord(bench, "MatSetPreallocationCOO", subject, pattern));
  PetscCall(BenchRecord(bench, "first MatSetValuesCOO", subject, first));
  PetscCall(BenchRecord(bench, "MatSetValuesCOO", subject, later));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchCOO(Bench *bench, const char subject[], Mat stock) {
  __attribute__((cleanup(EntriesRelease))) Entries e = {0};
  SCRATCH_VEC(x);
  SCRATCH_VEC(expected);
  PetscFunctionBegin;
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(MatCreateVecs(stock, &x, &expected));
  PetscCall(BenchFillRandom(x, 1));
  PetscCall(MatMult(stock, x, expected));
  PetscCall(ListEntries(stock, bench->shuffles, &e));
  for (int i = 0; i < bench->contender_count; i++)
    PetscCall(Run(bench, i, subject, stock, expected, &e));
  PetscFunctionReturn(PETSC_SUCCESS);
}
