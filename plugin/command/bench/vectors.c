// The bandwidth of vector operations, beside that of a plain triad on our device.
#include "kernels/runtime/launch.h"
#include "plugin/command/bench/bench.h"
#include "plugin/residency/device.h"
#include "plugin/vec/state.h"

extern const char triad_cl[];

enum { MANY = 15 }; // the mean over a cycle of GMRES(30)

// Every vector is a known multiple of x, which is random, so one host sum checks all results.
typedef struct {
  Vec x, y, many[MANY];
  PetscReal squares;    // of x
  PetscReal y_multiple; // follows the updates
  PetscScalar factors[MANY], dots[MANY];
} Vectors;

static PetscReal Multiple(int j) {
  return 1 + (PetscReal)j / 16;
}

static PetscErrorCode AXPY(void *context) {
  Vectors *v = context;
  v->y_multiple += PetscRealPart(v->factors[0]);
  return VecAXPY(v->y, v->factors[0], v->x);
}

static PetscErrorCode MAXPY(void *context) {
  Vectors *v = context;
  for (int j = 0; j < MANY; j++) v->y_multiple += PetscRealPart(v->factors[j]) * Multiple(j);
  return VecMAXPY(v->y, MANY, v->factors, v->many);
}

static PetscErrorCode Dot(void *context) {
  Vectors *v = context;
  return VecDot(v->x, v->y, v->dots);
}

static PetscErrorCode MDot(void *context) {
  Vectors *v = context;
  return VecMDot(v->x, MANY, v->many, v->dots);
}

static PetscErrorCode Triad(void *context) {
  static const ocl_kernel triad = {.source = triad_cl, .name = "triad"};
  Vectors *v = context;
  ocl_vector a, b, c;
  ocl_span spans[3];
  PetscFunctionBegin;
  PetscCall(VecGetData(v->y, &a));
  PetscCall(VecGetData(v->x, &b));
  PetscCall(VecGetData(v->many[0], &c));
  PetscCallOpenCL(ocl_device_open(a, OCL_WRITE, &spans[0]));
  PetscCallOpenCL(ocl_device_open(b, OCL_READ, &spans[1]));
  PetscCallOpenCL(ocl_device_open(c, OCL_READ, &spans[2]));
  PetscCallOpenCL(OCL_LAUNCH(triad, a.length, ocl_int(a.length), OCL_SPAN(spans[0]),
                             OCL_SPAN(spans[1]), OCL_SPAN(spans[2]), ocl_value(ScalarToDevice(2))));
  PetscCallOpenCL(ocl_device_close(a, OCL_WRITE));
  v->y_multiple = 1 + 2 * Multiple(0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SumSquaresOnHost(Vec x, PetscReal *squares) {
  const PetscScalar *values;
  double sum = 0;
  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(x, &values));
  for (PetscInt i = 0; i < x->map->n; i++) sum += PetscRealPart(values[i] * values[i]);
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  *squares = (PetscReal)sum;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateVectors(MatType mat_type, PetscInt length, Vectors *v) {
  PetscFunctionBegin;
  PetscCall(BenchCreateVector(mat_type, length, &v->x));
  PetscCall(BenchFillRandom(v->x, 1));
  PetscCall(SumSquaresOnHost(v->x, &v->squares));
  PetscCall(VecDuplicate(v->x, &v->y));
  PetscCall(VecCopy(v->x, v->y));
  v->y_multiple = 1;
  for (int j = 0; j < MANY; j++) {
    PetscCall(VecDuplicate(v->x, &v->many[j]));
    PetscCall(VecAXPBY(v->many[j], Multiple(j), 0, v->x));
    v->factors[j] = Multiple(j) / 1024;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyVectors(Vectors *v) {
  PetscFunctionBegin;
  PetscCall(VecDestroy(&v->x));
  PetscCall(VecDestroy(&v->y));
  for (int j = 0; j < MANY; j++) PetscCall(VecDestroy(&v->many[j]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(Vectors *v, Step *step, bool *is_correct) {
  PetscFunctionBegin;
  if (step != MDot) PetscCall(Dot(v));
  *is_correct = true;
  for (int j = 0; j < (step == MDot ? MANY : 1); j++) {
    const PetscReal expected = v->squares * (step == MDot ? Multiple(j) : v->y_multiple);
    if (!BenchIsClose(PetscAbsScalar(v->dots[j] - expected), expected)) *is_correct = false;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, int contender, PetscInt length) {
  static const struct {
    const char *name;
    Step *step;
    int vectors_moved;
  } cases[] = {{"VecAXPY", AXPY, 3},
               {"VecDot", Dot, 2},
               {"VecMDot, 15 vectors", MDot, MANY + 1},
               {"VecMAXPY, 15 vectors", MAXPY, MANY + 2},
               {"triad", Triad, 3}};
  char subject[64];
  Vectors v;
  PetscFunctionBegin;
  PetscCall(PetscSNPrintf(subject, sizeof subject, "%" PetscInt_FMT " entries", length));
  BenchSelect(bench, contender);
  PetscCall(CreateVectors(bench->contenders[contender].type, length, &v));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(cases); i++) {
    Result result = {.contender = contender,
                     .bytes_moved = (double)length * cases[i].vectors_moved * sizeof(PetscScalar)};
    if (cases[i].step == Triad && !VecIsOpenCL(v.x)) continue;
    PetscCall(BenchTimeUnfused(bench, v.x, cases[i].step, &v, &result.seconds));
    PetscCall(Check(&v, cases[i].step, &result.is_correct));
    PetscCall(BenchRecord(bench, cases[i].name, subject, result));
    if (cases[i].step == Triad) bench->triad_bytes_per_second = result.bytes_moved / result.seconds;
  }
  PetscCall(DestroyVectors(&v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchVectors(Bench *bench, PetscInt length) {
  PetscFunctionBegin;
  for (int i = 0; i < bench->contender_count; i++) PetscCall(Run(bench, i, length));
  PetscFunctionReturn(PETSC_SUCCESS);
}
