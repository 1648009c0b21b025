#include "plugin/command/check/checks.h"
#include "plugin/options.h"

enum { LENGTH = 50021, ROWS = 20000 };

// A check that fails is repeated with fusion off, in the search for a remedy, and may pass then.
static void ExpectFusion(Trial *trial, uint64_t fused_before) {
  TrialExpect(trial,
              ocl.counters.fused_launches > fused_before || ocl.settings.fusion == OCL_FUSION_OFF,
              "no operations shared a kernel");
}

// Each step changes the result. Divisors, and the arguments of roots and logarithms, exceed 1.
static PetscErrorCode SequenceOfUpdates(Vec w, Vec x, Vec y, PetscScalar *dot) {
  PetscFunctionBegin;
  PetscCall(VecAXPBY(w, 0.5, 0.25, x));
  PetscCall(VecExp(w));
  PetscCall(VecAXPBYPCZ(y, 0.75, -0.5, 1.5, w, x));
  PetscCall(VecConjugate(y));
  PetscCall(VecPointwiseMaxAbs(w, w, y));
  PetscCall(VecShift(w, 1.5));
  PetscCall(VecPointwiseDivide(x, x, w));
  PetscCall(VecSqrtAbs(w));
  PetscCall(VecLog(w));
  PetscCall(VecScale(w, 3));
  PetscCall(VecReciprocal(w));
  PetscCall(VecAbs(y));
  PetscCall(VecPointwiseMax(y, y, w));
  PetscCall(VecPointwiseMin(x, x, w));
  PetscCall(VecSwap(x, w));
  PetscCall(VecDot(x, y, dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckFusedUpdates(Trial *trial) {
  const uint64_t fused = ocl.counters.fused_launches;
  PetscScalar dot;
  Vec v[3];
  PetscFunctionBegin;
  PetscCall(TrialCreateVecs(trial, LENGTH, 3, v));
  ON_DEVICE(trial, SequenceOfUpdates(v[0], v[1], v[2], &dot));
  ExpectFusion(trial, fused);
  for (int i = 0; i < 3; i++) PetscCall(TrialKeepVec(trial, v[i]));
  PetscCall(TrialKeepScalars(trial, 1, &dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ProductAndDot(Mat A, Vec x, Vec y, PetscScalar *dot) {
  PetscFunctionBegin;
  PetscCall(MatMult(A, x, y));
  PetscCall(VecDot(x, y, dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// It takes the layout that a large stencil gets on this device, since that one can be fused.
PetscErrorCode CheckFusedProduct(Trial *trial) {
  const uint64_t fused = ocl.counters.fused_launches;
  PetscScalar dot;
  Vec v[2];
  Mat A;
  PetscFunctionBegin;
  SCOPED_OPTIONS(scope);
  if (scope.options.spmv == OCL_SPMV_AUTO)
    scope.options.spmv = ocl.can.gpu_shaped ? OCL_SPMV_GRID : OCL_SPMV_SCALAR;
  PetscCall(TrialCreateSymmetricMat(trial, SEVEN_POINT, ROWS, &A));
  PetscCall(TrialCreateVecsFor(trial, A, 2, v));
  ON_DEVICE(trial, ProductAndDot(A, v[0], v[1], &dot));
  if (scope.options.spmv == OCL_SPMV_GRID || scope.options.spmv == OCL_SPMV_SCALAR)
    ExpectFusion(trial, fused);
  PetscCall(TrialKeepVec(trial, v[1]));
  PetscCall(TrialKeepScalars(trial, 1, &dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}
