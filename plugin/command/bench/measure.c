// Timing and checking, the same for every type.
#include "plugin/command/bench/bench.h"
#include "plugin/options.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/create.h"
#include "plugin/vec/vec.h"

#include <stdlib.h>

// A batch of calls lasts this long, which hides the one wait at its end.
static const double batch_seconds = 0.02;
enum { MAX_CALLS_IN_BATCH = 500 };

// A dot product waits for every back end's queue and for every rank, and PETSc never caches it.
// Takeover would leave so short a vector on the host.
static PetscErrorCode CreateFence(Vec sample, Vec *fence) {
  VecType type;
  PetscScalar ignored;
  PetscFunctionBegin;
  PetscCall(VecGetType(sample, &type));
  PetscCall(VecCreate(PETSC_COMM_WORLD, fence));
  PetscCall(VecSetSizes(*fence, 1, PETSC_DETERMINE));
  PetscCall(VecSetType(*fence, VecIsOpenCL(sample) ? VECOPENCL : type));
  PetscCall(VecSet(*fence, 1));
  PetscCall(VecDot(*fence, *fence, &ignored));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchTimeOnce(Vec sample, Step *step, void *context, int calls, double *seconds) {
  PetscScalar ignored;
  SCRATCH_VEC(fence);
  PetscFunctionBegin;
  PetscCall(CreateFence(sample, &fence));
  const double start = MPI_Wtime();
  for (int call = 0; call < calls; call++) PetscCall(step(context));
  PetscCall(VecDot(fence, fence, &ignored));
  *seconds = (MPI_Wtime() - start) / calls;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Leaves fusion as it would be after many calls, so that no sample includes a build.
static PetscErrorCode WarmUp(Step *step, void *context) {
  const ocl_fusion mode = ocl.settings.fusion;
  const uint64_t fused_before = ocl.counters.fused_launches;
  PetscFunctionBegin;
  if (mode == OCL_FUSION_AUTO) ocl.settings.fusion = OCL_FUSION_ALWAYS;
  PetscCall(step(context));
  int has_fused = ocl.counters.fused_launches > fused_before; // never on a rank with no rows
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_fused, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
  if (has_fused) PetscCall(step(context));
  PetscCallOpenCL(ocl_settle());
  if (mode == OCL_FUSION_AUTO) ocl.settings.fusion = mode;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchTime(const Bench *bench, Vec sample, Step *step, void *context,
                         double *seconds) {
  double samples[MAX_SAMPLES];
  PetscFunctionBegin;
  PetscCall(WarmUp(step, context));
  PetscCall(BenchTimeOnce(sample, step, context, 1, seconds));
  const int calls = (int)fmin(ceil(batch_seconds / *seconds), MAX_CALLS_IN_BATCH);
  for (PetscInt i = 0; i < bench->samples; i++)
    PetscCall(BenchTimeOnce(sample, step, context, calls, &samples[i]));
  *seconds = BenchMedian(samples, bench->samples);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchTimeUnfused(const Bench *bench, Vec sample, Step *step, void *context,
                                double *seconds) {
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_settle());
  ocl.settings.fusion = OCL_FUSION_OFF;
  PetscCall(BenchTime(bench, sample, step, context, seconds));
  ocl.settings.fusion = PluginOptionsGet()->fusion;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchCount(Vec sample, Step *step, void *context, Result *result) {
  PetscInt length;
  PetscFunctionBegin;
  if (!VecIsOpenCL(sample)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetLocalSize(sample, &length));
  const ocl_counters before = ocl.counters;
  PetscCall(step(context));
  PetscCallOpenCL(ocl_settle());
  result->launches = (double)(ocl.counters.launches - before.launches);
  result->waits = (double)(ocl.counters.waits - before.waits);
  result->passes =
      (double)(ocl.counters.entries_streamed - before.entries_streamed) / PetscMax(length, 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void BenchDivide(Result *result, PetscInt steps) {
  result->seconds /= (double)steps;
  result->launches /= (double)steps;
  result->waits /= (double)steps;
  result->passes /= (double)steps;
}

PetscErrorCode BenchDivideByIterations(Result *result, KSP ksp) {
  PetscInt iterations;
  PetscFunctionBegin;
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  BenchDivide(result, PetscMax(iterations, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int Ascending(const void *a, const void *b) {
  const double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

double BenchMedian(double values[], PetscInt count) {
  qsort(values, (size_t)count, sizeof *values, Ascending);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool BenchIsClose(PetscReal difference, PetscReal size) {
  return difference <= PETSC_SQRT_MACHINE_EPSILON * size;
}

PetscErrorCode BenchVecIsClose(Vec found, Vec expected, bool *is_close) {
  PetscReal error, size;
  SCRATCH_VEC(difference);
  PetscFunctionBegin;
  PetscCall(VecDuplicate(expected, &difference));
  PetscCall(VecWAXPY(difference, -1, found, expected));
  PetscCall(VecNorm(difference, NORM_2, &error));
  PetscCall(VecNorm(expected, NORM_2, &size));
  *is_close = BenchIsClose(error, size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchRecord(Bench *bench, const char measure[], const char subject[],
                           Result result) {
  int is_correct = result.is_correct;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_correct, 1, MPI_INT, MPI_LAND, PETSC_COMM_WORLD));
  result.is_correct = is_correct;
  PetscCall(PetscStrncpy(result.measure, measure, sizeof result.measure));
  PetscCall(PetscStrncpy(result.subject, subject, sizeof result.subject));
  PetscCall(PetscRealloc((bench->result_count + 1) * sizeof result, &bench->results));
  bench->results[bench->result_count++] = result;
  if (bench->shows_progress)
    PetscCall(PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "%s, %s, %s: %.3g s\n", measure, subject,
                           bench->contenders[result.contender].name, result.seconds));
  PetscFunctionReturn(PETSC_SUCCESS);
}
