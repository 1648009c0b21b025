// A step of the classical Runge-Kutta method for u' = A u.
#include "plugin/command/bench/bench.h"

#include <petscts.h>

enum { STEPS = 20 };
static const PetscReal step_size = 1e-3;

typedef struct {
  TS ts;
  Vec start, u;
} Problem;

static PetscErrorCode Rate(PETSC_UNUSED TS ts, PETSC_UNUSED PetscReal time, Vec u, Vec rate,
                           void *A) {
  return MatMult(A, u, rate);
}

static PetscErrorCode Integrate(void *context) {
  const Problem *p = context;
  PetscFunctionBegin;
  PetscCall(VecCopy(p->start, p->u));
  PetscCall(TSSetSolution(p->ts, p->u));
  PetscCall(TSRestartStep(p->ts));
  for (int step = 0; step < STEPS; step++) PetscCall(TSStep(p->ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Mat A, Problem *p) {
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, &p->start, &p->u));
  PetscCall(BenchFillRandom(p->start, 1));
  PetscCall(TSCreate(PETSC_COMM_WORLD, &p->ts));
  PetscCall(TSSetType(p->ts, TSRK));
  PetscCall(TSRKSetType(p->ts, TSRK4));
  PetscCall(TSSetRHSFunction(p->ts, NULL, Rate, A));
  PetscCall(TSSetTimeStep(p->ts, step_size));
  PetscCall(TSSetMaxSteps(p->ts, PETSC_MAX_INT - 1));
  PetscCall(TSSetExactFinalTime(p->ts, TS_EXACTFINALTIME_STEPOVER));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Problem *p) {
  PetscFunctionBegin;
  PetscCall(TSDestroy(&p->ts));
  PetscCall(VecDestroy(&p->start));
  PetscCall(VecDestroy(&p->u));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchRungeKutta(Bench *bench, const char subject[], Mat stock) {
  Problem reference, p;
  PetscFunctionBegin;
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(Create(stock, &reference));
  PetscCall(Integrate(&reference));
  for (int i = 0; i < bench->contender_count; i++) {
    Result result = {.contender = i};
    Mat A;
    PetscCall(BenchCreateMatrix(bench, i, stock, &A));
    PetscCall(Create(A, &p));
    PetscCall(BenchTime(bench, p.u, Integrate, &p, &result.seconds));
    PetscCall(BenchCount(p.u, Integrate, &p, &result));
    BenchDivide(&result, STEPS);
    PetscCall(BenchVecIsClose(p.u, reference.u, &result.is_correct));
    PetscCall(BenchRecord(bench, "Runge-Kutta 4 step", subject, result));
    PetscCall(Destroy(&p));
    PetscCall(MatDestroy(&A));
  }
  PetscCall(Destroy(&reference));
  PetscFunctionReturn(PETSC_SUCCESS);
}
