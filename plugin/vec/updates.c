// The operations that write a Vec. Where stock PETSc skips an operand for a zero factor, so do
// these, or a NaN in that operand would spread.
#include "kernels/vector/elementwise.h"
#include "kernels/vector/multi.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/residency/device.h"
#include "plugin/vec/operand.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

// The operands of a row of the element-wise table.
typedef struct {
  Vec w, x, y;
  PetscScalar a, b, c;
} Update;

static PetscErrorCode Apply(const char *caller, ocl_elementwise_op op, Update update) {
  const ocl_elementwise_row *row = &ocl_elementwise_rows[op];
  const Vec vecs[OCL_ELEMENTWISE_VECTORS] = {update.w, update.x, update.y};
  const ocl_scalar scalars[] = {ScalarToDevice(update.a), ScalarToDevice(update.b),
                                ScalarToDevice(update.c)};
  const PetscInt length = update.w->map->n;
  SCOPED_OPERANDS(operands);
  ocl_vector vectors[OCL_ELEMENTWISE_VECTORS];
  PetscFunctionBegin;
  for (int i = 0; i < OCL_ELEMENTWISE_VECTORS; i++) {
    PetscCall(VecOperandGet(vecs[i], row->access[i], length, &operands[i]));
    vectors[i] = operands[i].vector;
  }
  PetscCallOpenCL(ocl_elementwise(caller, op, vectors, scalars));
  PetscCall(VecOperandsRestore(OCL_ELEMENTWISE_VECTORS, operands));
  PetscCall(LogDeviceFlops((PetscLogDouble)row->flops * (PetscLogDouble)length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The operation is deferred, so an error must name the function that asked for it.
#define APPLY(op, ...) Apply(__func__, op, (Update){__VA_ARGS__})

static PetscErrorCode VecSet_OpenCL(Vec v, PetscScalar a) {
  return APPLY(OCL_SET, .w = v, .a = a);
}

static PetscErrorCode VecCopy_OpenCL(Vec from, Vec to) {
  return APPLY(OCL_COPY, .w = to, .x = from);
}

static PetscErrorCode VecSwap_OpenCL(Vec x, Vec y) {
  return APPLY(OCL_SWAP, .w = x, .x = y);
}

static PetscErrorCode VecScale_OpenCL(Vec v, PetscScalar a) {
  return APPLY(a == 0 ? OCL_SET : OCL_SCALE, .w = v, .x = v, .a = a);
}

static PetscErrorCode VecShift_OpenCL(Vec v, PetscScalar a) {
  return APPLY(OCL_SHIFT, .w = v, .x = v, .a = a);
}

static PetscErrorCode AddMultiple(const char *caller, Vec w, PetscScalar a, Vec x, Vec y) {
  if (a == 0) return Apply(caller, OCL_COPY, (Update){.w = w, .x = y});
  return Apply(caller, OCL_AXPY, (Update){.w = w, .x = x, .y = y, .a = a});
}

static PetscErrorCode VecWAXPY_OpenCL(Vec w, PetscScalar a, Vec x, Vec y) {
  return AddMultiple(__func__, w, a, x, y);
}

static PetscErrorCode VecAXPY_OpenCL(Vec y, PetscScalar a, Vec x) {
  return AddMultiple(__func__, y, a, x, y);
}

static PetscErrorCode VecAYPX_OpenCL(Vec y, PetscScalar a, Vec x) {
  return AddMultiple(__func__, y, a, y, x);
}

static PetscErrorCode VecAXPBY_OpenCL(Vec y, PetscScalar a, PetscScalar b, Vec x) {
  if (a == 0) return APPLY(b == 0 ? OCL_SET : OCL_SCALE, .w = y, .x = y, .a = b);
  return APPLY(b == 0 ? OCL_SCALE : OCL_AXPBY, .w = y, .x = x, .y = y, .a = a, .b = b);
}

static PetscErrorCode VecAXPBYPCZ_OpenCL(Vec z, PetscScalar a, PetscScalar b, PetscScalar c, Vec x,
                                         Vec y) {
  return APPLY(c == 0 ? OCL_AXPBY : OCL_AXPBYPCW, .w = z, .x = x, .y = y, .a = a, .b = b, .c = c);
}

static PetscErrorCode VecPointwiseDivide_OpenCL(Vec w, Vec x, Vec y) {
  return APPLY(OCL_DIVIDE, .w = w, .x = x, .y = y, .a = COMPAT_ZERO_OVER_ZERO);
}

PetscErrorCode VecFillZeros(Vec v, PetscScalar a) {
  return APPLY(OCL_FILL_ZEROS, .w = v, .x = v, .a = a);
}

#define BINARY(name, op)                                                                           \
  static PetscErrorCode name(Vec w, Vec x, Vec y) {                                                \
    return APPLY(op, .w = w, .x = x, .y = y);                                                      \
  }
BINARY(VecPointwiseMult_OpenCL, OCL_MULTIPLY)
BINARY(VecPointwiseMax_OpenCL, OCL_MAXIMUM)
BINARY(VecPointwiseMin_OpenCL, OCL_MINIMUM)
BINARY(VecPointwiseMaxAbs_OpenCL, OCL_MAXIMUM_ABS)

#define UNARY(name, op)                                                                            \
  static PetscErrorCode name(Vec v) {                                                              \
    return APPLY(op, .w = v, .x = v);                                                              \
  }
UNARY(VecReciprocal_OpenCL, OCL_RECIPROCAL)
UNARY(VecConjugate_OpenCL, OCL_CONJUGATE)
UNARY(VecAbs_OpenCL, OCL_ABS)
UNARY(VecSqrtAbs_OpenCL, OCL_SQRT_ABS)
UNARY(VecExp_OpenCL, OCL_EXP)
UNARY(VecLog_OpenCL, OCL_LOG)

static PetscErrorCode VecMAXPY_OpenCL(Vec y, PetscInt count, const PetscScalar factors[],
                                      Vec xs[]) {
  ocl_vector data;
  SCOPED_BATCH(batch);
  PetscFunctionBegin;
  PetscCall(VecGetData(y, &data));
  // The short batch comes first, which keeps stock's grouping of the terms.
  for (PetscInt first = 0; first < count; first += (PetscInt)batch.count) {
    ocl_scalar scalars[OCL_MULTI_VECTORS];
    const PetscInt taken = (count - first - 1) % OCL_MULTI_VECTORS + 1;
    PetscCall(VecBatchGet(taken, xs + first, y->map->n, &batch));
    for (size_t j = 0; j < batch.count; j++) scalars[j] = ScalarToDevice((factors + first)[j]);
    PetscCallOpenCL(ocl_multi_axpy(data, batch.count, scalars, batch.vectors));
    PetscCall(VecOperandsRestore(batch.count, batch.operands));
  }
  PetscCall(LogDeviceFlops(2.0 * (PetscLogDouble)count * (PetscLogDouble)data.length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallUpdates(VecOps ops) {
  ops->set = VecSet_OpenCL;
  ops->copy = VecCopy_OpenCL;
  ops->swap = VecSwap_OpenCL;
  ops->scale = VecScale_OpenCL;
  ops->shift = VecShift_OpenCL;
  ops->axpy = VecAXPY_OpenCL;
  ops->aypx = VecAYPX_OpenCL;
  ops->waxpy = VecWAXPY_OpenCL;
  ops->axpby = VecAXPBY_OpenCL;
  ops->axpbypcz = VecAXPBYPCZ_OpenCL;
  ops->maxpy = VecMAXPY_OpenCL;
  ops->pointwisemult = VecPointwiseMult_OpenCL;
  ops->pointwisedivide = VecPointwiseDivide_OpenCL;
  ops->pointwisemax = VecPointwiseMax_OpenCL;
  ops->pointwisemin = VecPointwiseMin_OpenCL;
  ops->pointwisemaxabs = VecPointwiseMaxAbs_OpenCL;
  ops->reciprocal = VecReciprocal_OpenCL;
  ops->conjugate = VecConjugate_OpenCL;
  ops->abs = VecAbs_OpenCL;
  ops->sqrt = VecSqrtAbs_OpenCL;
  ops->exp = VecExp_OpenCL;
  ops->log = VecLog_OpenCL;
}
