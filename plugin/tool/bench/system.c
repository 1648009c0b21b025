// A linear system for the cases that time whole solves.
#include "plugin/tool/bench/bench.h"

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
