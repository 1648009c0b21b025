// The operations that reduce a Vec. Each has a local form, which PETSc's split-phase reductions
// call, and a global one that adds a single MPI reduction.
#include "kernels/vector/error_norm.h"
#include "kernels/vector/extremum.h"
#include "kernels/vector/reduction.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/residency/device.h"
#include "plugin/vec/operand.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

#include <string.h>

typedef enum { ON_THIS_RANK, OVER_RANKS } Reach;
typedef enum { UNCONJUGATED, CONJUGATED } Conjugation;

static PetscErrorCode OverRanks(Vec v, void *values, PetscInt count, MPI_Datatype type, MPI_Op op) {
  MPI_Comm comm = PetscObjectComm((PetscObject)v);
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  if (size > 1) PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, values, (int)count, type, op, comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReduceLocally(ocl_reduction_op op, Vec x, Vec y, PetscScalar results[]) {
  const ocl_reduction_row *row = &ocl_reduction_rows[op];
  ocl_scalar found[OCL_MAX_REDUCTION_RESULTS];
  SCOPED_OPERANDS(operands);
  PetscFunctionBegin;
  PetscCall(VecOperandGet(x, OCL_READ, x->map->n, &operands[0]));
  PetscCall(VecOperandGet(y, OCL_READ, x->map->n, &operands[1]));
  PetscCallOpenCL(ocl_reduce(op, operands[0].vector, operands[1].vector, found));
  PetscCall(VecOperandsRestore(2, operands));
  for (int j = 0; j < row->results; j++) results[j] = ScalarFromDevice(found[j]);
  PetscCall(LogDeviceFlops((PetscLogDouble)row->flops * (PetscLogDouble)x->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SumGlobally(ocl_reduction_op op, Vec x, Vec y, PetscScalar results[]) {
  PetscFunctionBegin;
  PetscCall(ReduceLocally(op, x, y, results));
  PetscCall(OverRanks(x, results, ocl_reduction_rows[op].results, MPIU_SCALAR, MPIU_SUM));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDotLocal_OpenCL(Vec x, Vec y, PetscScalar *dot) {
  return ReduceLocally(OCL_DOT, x, y, dot);
}

static PetscErrorCode VecDot_OpenCL(Vec x, Vec y, PetscScalar *dot) {
  return SumGlobally(OCL_DOT, x, y, dot);
}

// The same kernel serves both for real scalars.
#define TRANSPOSE_DOT (PetscDefined(USE_COMPLEX) ? OCL_TRANSPOSE_DOT : OCL_DOT)

static PetscErrorCode VecTDotLocal_OpenCL(Vec x, Vec y, PetscScalar *dot) {
  return ReduceLocally(TRANSPOSE_DOT, x, y, dot);
}

static PetscErrorCode VecTDot_OpenCL(Vec x, Vec y, PetscScalar *dot) {
  return SumGlobally(TRANSPOSE_DOT, x, y, dot);
}

// PETSc adds up the ranks itself.
static PetscErrorCode VecSum_OpenCL(Vec x, PetscScalar *sum) {
  return ReduceLocally(OCL_SUM, x, NULL, sum);
}

static PetscErrorCode VecDotNorm2_OpenCL(Vec x, Vec y, PetscScalar *dot, PetscScalar *squares) {
  PetscScalar results[OCL_MAX_REDUCTION_RESULTS] = {0};
  PetscFunctionBegin;
  PetscCall(SumGlobally(OCL_DOT_AND_SQUARES, x, y, results));
  *dot = results[0];
  *squares = results[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMaxPointwiseDivide_OpenCL(Vec x, Vec y, PetscReal *largest) {
  PetscScalar results[OCL_MAX_REDUCTION_RESULTS] = {0};
  PetscFunctionBegin;
  PetscCall(ReduceLocally(OCL_QUOTIENT_MAX, x, y, results));
  *largest = PetscRealPart(results[0]);
  PetscCall(OverRanks(x, largest, 1, MPIU_REAL, MPIU_MAX));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Norm(Vec x, NormType type, Reach reach, PetscReal norms[]) {
  static const ocl_reduction_op ops[] = {[NORM_1] = OCL_ABS_SUM,
                                         [NORM_2] = OCL_SQUARES,
                                         [NORM_FROBENIUS] = OCL_SQUARES,
                                         [NORM_INFINITY] = OCL_ABS_MAX,
                                         [NORM_1_AND_2] = OCL_ABS_AND_SQUARES};
  const int count = type == NORM_1_AND_2 ? 2 : 1;
  PetscScalar results[OCL_MAX_REDUCTION_RESULTS] = {0};
  PetscFunctionBegin;
  PetscCall(ReduceLocally(ops[type], x, NULL, results));
  for (int j = 0; j < count; j++) norms[j] = PetscRealPart(results[j]);
  if (reach == OVER_RANKS)
    PetscCall(OverRanks(x, norms, count, MPIU_REAL, type == NORM_INFINITY ? MPIU_MAX : MPIU_SUM));
  if (type != NORM_1 && type != NORM_INFINITY) norms[count - 1] = PetscSqrtReal(norms[count - 1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecNormLocal_OpenCL(Vec x, NormType type, PetscReal norms[]) {
  return Norm(x, type, ON_THIS_RANK, norms);
}

static PetscErrorCode VecNorm_OpenCL(Vec x, NormType type, PetscReal norms[]) {
  return Norm(x, type, OVER_RANKS, norms);
}

static PetscErrorCode ManyDots(Vec x, PetscInt count, const Vec ys[], Conjugation conjugation,
                               Reach reach, PetscScalar dots[]) {
  ocl_vector data;
  PetscFunctionBegin;
  PetscCall(VecGetData(x, &data));
  for (PetscInt first = 0; first < count; first += OCL_MULTI_VECTORS) {
    ocl_scalar found[OCL_MULTI_VECTORS];
    SCOPED_BATCH(batch);
    PetscCall(VecBatchGet(count - first, ys + first, x->map->n, &batch));
    PetscCallOpenCL(
        ocl_multi_dot(data, batch.count, batch.vectors, conjugation == CONJUGATED, found));
    PetscCall(VecOperandsRestore(batch.count, batch.operands));
    for (size_t j = 0; j < batch.count; j++) (dots + first)[j] = ScalarFromDevice(found[j]);
  }
  if (reach == OVER_RANKS) PetscCall(OverRanks(x, dots, count, MPIU_SCALAR, MPIU_SUM));
  PetscCall(LogDeviceFlops(2.0 * (PetscLogDouble)count * (PetscLogDouble)data.length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMDot_OpenCL(Vec x, PetscInt count, const Vec ys[], PetscScalar dots[]) {
  return ManyDots(x, count, ys, CONJUGATED, OVER_RANKS, dots);
}

static PetscErrorCode VecMDotLocal_OpenCL(Vec x, PetscInt count, const Vec ys[],
                                          PetscScalar dots[]) {
  return ManyDots(x, count, ys, CONJUGATED, ON_THIS_RANK, dots);
}

static PetscErrorCode VecMTDot_OpenCL(Vec x, PetscInt count, const Vec ys[], PetscScalar dots[]) {
  return ManyDots(x, count, ys, UNCONJUGATED, OVER_RANKS, dots);
}

static PetscErrorCode VecMTDotLocal_OpenCL(Vec x, PetscInt count, const Vec ys[],
                                           PetscScalar dots[]) {
  return ManyDots(x, count, ys, UNCONJUGATED, ON_THIS_RANK, dots);
}

static PetscErrorCode Extremum(Vec x, bool largest, PetscInt *index, PetscReal *value) {
  ocl_extremum found;
  ocl_vector data;
  PetscFunctionBegin;
  PetscCall(VecGetData(x, &data));
  PetscCallOpenCL(ocl_find_extremum(data, largest, &found));
  if (found.index < 0) found.value = largest ? PETSC_MIN_REAL : PETSC_MAX_REAL;
  struct {
    PetscReal value;
    PetscInt index;
  } best = {(PetscReal)found.value, (PetscInt)found.index + x->map->rstart};
  PetscCall(OverRanks(x, &best, 1, MPIU_REAL_INT, largest ? MPIU_MAXLOC : MPIU_MINLOC));
  *value = best.value;
  if (index) *index = best.index;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMax_OpenCL(Vec x, PetscInt *index, PetscReal *value) {
  return Extremum(x, true, index, value);
}

static PetscErrorCode VecMin_OpenCL(Vec x, PetscInt *index, PetscReal *value) {
  return Extremum(x, false, index, value);
}

#if COMPAT_HAS_ERROR_NORM_OP
// PETSc calls this only if every Vec is ours.
static PetscErrorCode
VecErrorWeightedNorms_OpenCL(Vec u, Vec y, Vec error, NormType type, PetscReal atol, Vec atols,
                             PetscReal rtol, Vec rtols, PetscReal ignore_below, PetscReal *norm,
                             PetscInt *count, PetscReal *norm_absolute, PetscInt *count_absolute,
                             PetscReal *norm_relative, PetscInt *count_relative) {
  enum { MEASURES = OCL_ERROR_MEASURES };
  const Vec vecs[OCL_ERROR_VECTORS] = {u, y, error, atols, rtols};
  PetscReal *norms[MEASURES] = {norm, norm_absolute, norm_relative}, totals[2 * MEASURES];
  PetscInt *counts[MEASURES] = {count, count_absolute, count_relative};
  ocl_error_request request = {
      .atol = atol, .rtol = rtol, .ignore_below = ignore_below, .maximum = type == NORM_INFINITY};
  ocl_scalar found[2 * MEASURES];
  SCOPED_BATCH(batch);
  PetscFunctionBegin;
  PetscCall(VecBatchGet(OCL_ERROR_VECTORS, vecs, u->map->n, &batch));
  memcpy(request.vectors, batch.vectors, sizeof request.vectors);
  PetscCallOpenCL(ocl_weighted_errors(&request, found));
  PetscCall(VecOperandsRestore(batch.count, batch.operands));
  for (int j = 0; j < 2 * MEASURES; j++) totals[j] = (PetscReal)found[j].re;
  const int maxima = request.maximum ? MEASURES : 0;
  if (maxima) PetscCall(OverRanks(u, totals, maxima, MPIU_REAL, MPIU_MAX));
  PetscCall(OverRanks(u, totals + maxima, 2 * MEASURES - maxima, MPIU_REAL, MPIU_SUM));
  for (int j = 0; j < MEASURES; j++) {
    *norms[j] = maxima ? totals[j] : PetscSqrtReal(totals[j]);
    *counts[j] = (PetscInt)totals[MEASURES + j];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
#endif

void VecInstallReductions(VecOps ops) {
  ops->dot = VecDot_OpenCL;
  ops->dot_local = VecDotLocal_OpenCL;
  ops->tdot = VecTDot_OpenCL;
  ops->tdot_local = VecTDotLocal_OpenCL;
  ops->mdot = VecMDot_OpenCL;
  ops->mdot_local = VecMDotLocal_OpenCL;
  ops->mtdot = VecMTDot_OpenCL;
  ops->mtdot_local = VecMTDotLocal_OpenCL;
  ops->norm = VecNorm_OpenCL;
  ops->norm_local = VecNormLocal_OpenCL;
  ops->dotnorm2 = VecDotNorm2_OpenCL;
  ops->sum = VecSum_OpenCL;
  ops->max = VecMax_OpenCL;
  ops->min = VecMin_OpenCL;
  ops->maxpointwisedivide = VecMaxPointwiseDivide_OpenCL;
#if COMPAT_HAS_ERROR_NORM_OP
  ops->errorwnorm = VecErrorWeightedNorms_OpenCL;
#endif
}
