// A sparse matrix times a dense one.
#include "plugin/command/bench/bench.h"
#include "plugin/mat/family.h"
#include "plugin/vec/create.h"

enum { DENSE_COLUMNS = 16 };

typedef struct {
  Mat A, B, C;
} Product;

static PetscErrorCode MultiplyAgain(void *context) {
  Product *p = context;
  return MatMatMult(p->A, p->B, MAT_REUSE_MATRIX, PETSC_DEFAULT, &p->C);
}

// C x must be A (B x), with stock's A.
static PetscErrorCode Check(Mat stock, const Product *p, bool *is_correct) {
  SCRATCH_VEC(x);
  SCRATCH_VEC(inner);
  SCRATCH_VEC(found);
  SCRATCH_VEC(expected);
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(p->B, &x, &inner));
  PetscCall(MatCreateVecs(p->C, NULL, &found));
  PetscCall(MatCreateVecs(stock, NULL, &expected));
  PetscCall(BenchFillRandom(x, 1));
  PetscCall(MatMult(p->B, x, inner));
  PetscCall(MatMult(stock, inner, expected));
  PetscCall(MatMult(p->C, x, found));
  PetscCall(BenchVecIsClose(found, expected, is_correct));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, int contender, const char subject[], Mat stock, Mat dense) {
  Result result = {.contender = contender};
  SCRATCH_MAT(A);
  SCRATCH_MAT(C);
  SCRATCH_VEC(sample);
  PetscFunctionBegin;
  PetscCall(BenchCreateMatrix(bench, contender, stock, &A));
  PetscCall(MatMatMult(A, dense, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatCreateVecs(A, &sample, NULL));
  Product p = {.A = A, .B = dense, .C = C};
  PetscCall(BenchTime(bench, sample, MultiplyAgain, &p, &result.seconds));
  PetscCall(Check(stock, &p, &result.is_correct));
  PetscCall(BenchRecord(bench, "A times dense", subject, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchProducts(Bench *bench, const char subject[], Mat stock) {
  PetscInt rows;
  SCRATCH_MAT(dense);
  PetscFunctionBegin;
  PetscCall(BenchSparseProducts(bench, subject, stock));
  PetscCall(MatGetLocalSize(stock, NULL, &rows));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DETERMINE, DENSE_COLUMNS,
                           NULL, &dense));
  PetscCall(MatSetRandom(dense, NULL));
  for (int i = 0; i < bench->contender_count; i++) PetscCall(Run(bench, i, subject, stock, dense));
  PetscFunctionReturn(PETSC_SUCCESS);
}
