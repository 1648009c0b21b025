// A sparse matrix times eight dense columns, and eight products with a Vec that do the same.
#include "plugin/command/bench/bench.h"
#include "plugin/petsc/names.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/create.h"

enum { COLUMNS = 8 };

typedef struct {
  Mat A, B, C;
  Vec x[COLUMNS], z[COLUMNS];
} Operands;

static PetscErrorCode MultiplyTogether(void *context) {
  Operands *p = context;
  return MatMatMult(p->A, p->B, p->C ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, PETSC_DEFAULT, &p->C);
}

static PetscErrorCode MultiplyOneByOne(void *context) {
  const Operands *p = context;
  PetscFunctionBegin;
  for (int j = 0; j < COLUMNS; j++) PetscCall(MatMult(p->A, p->x[j], p->z[j]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The dense type that lives where the sparse one does.
static MatType DenseTypeFor(MatType sparse) {
  if (IsAmong(sparse, MATAIJOPENCL)) return MATDENSEOPENCL;
  if (IsAmong(sparse, "aijcusparse")) return "densecuda";
  return IsAmong(sparse, "aijhipsparse") ? "densehip" : MATDENSE;
}

static PetscErrorCode CreateColumns(MatType type, Operands *p) {
  PetscInt rows;
  PetscScalar *column;
  const PetscScalar *entries;
  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(p->A, NULL, &rows));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &p->B));
  PetscCall(MatSetSizes(p->B, rows, PETSC_DECIDE, PETSC_DETERMINE, COLUMNS));
  PetscCall(MatSetType(p->B, type));
  PetscCall(MatSetUp(p->B));
  for (int j = 0; j < COLUMNS; j++) {
    PetscCall(MatCreateVecs(p->A, &p->x[j], &p->z[j]));
    PetscCall(BenchFillRandom(p->x[j], (uint64_t)j));
    PetscCall(VecGetArrayRead(p->x[j], &entries));
    PetscCall(MatDenseGetColumn(p->B, j, &column));
    PetscCall(PetscArraycpy(column, entries, rows));
    PetscCall(MatDenseRestoreColumn(p->B, &column));
    PetscCall(VecRestoreArrayRead(p->x[j], &entries));
  }
  PetscCall(MatAssemblyBegin(p->B, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(p->B, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(Mat stock, const Operands *p, Result *together, Result *one_by_one) {
  SCRATCH_VEC(found);
  SCRATCH_VEC(expected);
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(stock, NULL, &expected));
  PetscCall(VecDuplicate(expected, &found));
  together->is_correct = one_by_one->is_correct = true;
  for (int j = 0; j < COLUMNS; j++) {
    bool is_close = false;
    PetscCall(MatMult(stock, p->x[j], expected));
    PetscCall(MatGetColumnVector(p->C, found, j));
    PetscCall(BenchVecIsClose(found, expected, &is_close));
    if (!is_close) together->is_correct = false;
    PetscCall(BenchVecIsClose(p->z[j], expected, &is_close));
    if (!is_close) one_by_one->is_correct = false;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, int contender, const char subject[], Mat stock) {
  Result together = {.contender = contender}, one_by_one = together;
  Operands p = {0};
  PetscFunctionBegin;
  PetscCall(BenchCreateMatrix(bench, contender, stock, &p.A));
  PetscCall(CreateColumns(DenseTypeFor(bench->contenders[contender].type), &p));
  PetscCall(BenchTime(bench, p.z[0], MultiplyTogether, &p, &together.seconds));
  PetscCall(BenchTime(bench, p.z[0], MultiplyOneByOne, &p, &one_by_one.seconds));
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(Check(stock, &p, &together, &one_by_one));
  PetscCall(BenchRecord(bench, "A times 8 columns", subject, together));
  PetscCall(BenchRecord(bench, "A times 8 vectors", subject, one_by_one));
  for (int j = 0; j < COLUMNS; j++) {
    PetscCall(VecDestroy(&p.x[j]));
    PetscCall(VecDestroy(&p.z[j]));
  }
  PetscCall(MatDestroy(&p.C));
  PetscCall(MatDestroy(&p.B));
  PetscCall(MatDestroy(&p.A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchColumns(Bench *bench, const char subject[], Mat stock) {
  PetscFunctionBegin;
  for (int i = 0; i < bench->contender_count; i++) PetscCall(Run(bench, i, subject, stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}
