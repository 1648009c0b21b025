// Each contender's matrices, vectors and linear systems.
#include "plugin/command/bench/bench.h"
#include "plugin/command/problems/matrices.h"
#include "plugin/command/problems/matrix_copy.h"
#include "plugin/options.h"
#include "plugin/petscopencl.h"

#include <string.h>

void BenchSelect(const Bench *bench, int contender) {
  bench->options->takeover = PETSC_FALSE;
  if (contender == BENCH_REFERENCE) return;
  bench->options->takeover = bench->contenders[contender].takeover;
  bench->options->spmv = bench->contenders[contender].spmv;
}

int BenchFindOurs(const Bench *bench) {
  for (int i = 0; i < bench->contender_count; i++)
    if (!strcmp(bench->contenders[i].type, MATAIJOPENCL)) return i;
  return -1;
}

PetscErrorCode BenchCreateMatrix(const Bench *bench, int contender, Mat stock, Mat *A) {
  BenchSelect(bench, contender);
  return MatAssembleCopy(stock, bench->contenders[contender].type, false, A);
}

PetscErrorCode BenchRenewValues(Mat stock, Mat A) {
  PetscInt first, end;
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(stock, &first, &end));
  PetscCall(MatInsertRows(stock, first, PetscMin(first + 1, end), A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchCreateVector(MatType mat_type, PetscInt length, Vec *v) {
  VecType type;
  Mat A;
  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetSizes(A, 1, 1, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(A, mat_type));
  PetscCall(MatGetVecType(A, &type));
  PetscCall(VecCreate(PETSC_COMM_WORLD, v));
  PetscCall(VecSetSizes(*v, PETSC_DECIDE, length));
  PetscCall(VecSetType(*v, type));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchFillRandom(Vec v, uint64_t seed) {
  PetscInt first, end;
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRange(v, &first, &end));
  PetscCall(VecGetArrayWrite(v, &values));
  for (PetscInt i = first; i < end; i++)
    values[i - first] = (PetscReal)(RandomAt(seed, (uint64_t)i) - 0.5);
  PetscCall(VecRestoreArrayWrite(v, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchSystemCreate(BenchSystem *s) {
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(s->A, &s->x, &s->b));
  PetscCall(BenchFillRandom(s->b, 1));
  PetscCall(MatMult(s->A, s->b, s->x)); // moves them all to their device, outside the times
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchSystemRenew(BenchSystem *s, KSPType type, PC *pc) {
  PetscFunctionBegin;
  PetscCall(KSPDestroy(&s->ksp));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &s->ksp));
  PetscCall(KSPSetOperators(s->ksp, s->A, s->A));
  PetscCall(KSPSetType(s->ksp, type));
  PetscCall(KSPGetPC(s->ksp, pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchSystemSolve(void *context) {
  const BenchSystem *s = context;
  return KSPSolve(s->ksp, s->b, s->x);
}

PetscErrorCode BenchSystemDestroy(BenchSystem *s) {
  PetscFunctionBegin;
  PetscCall(KSPDestroy(&s->ksp));
  PetscCall(VecDestroy(&s->x));
  PetscCall(VecDestroy(&s->b));
  PetscCall(MatDestroy(&s->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
