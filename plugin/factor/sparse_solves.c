// The solves of a sparse factor on the device, with its triangles or with its inverse.
#include "plugin/dense/dense.h"
#include "plugin/factor/solve.h"
#include "plugin/factor/sparse_factor.h"
#include "plugin/petsc/gpu_columns.h"

static ocl_status solve(void *data, bool transposes, size_t columns, ocl_vector b, ocl_vector x) {
  ocl_lu *lu = &((SparseFactor *)data)->lu;
  const size_t rows = lu->csr.rows;
  (void)LogDeviceFlops((PetscLogDouble)(columns * (2 * lu->csr.entries - rows)));
  for (size_t at = 0; at < columns * rows; at += rows)
    OCL_TRY(ocl_lu_solve(lu, transposes,
                         (ocl_vector){.array = b.array, .offset = b.offset + at, .length = rows},
                         (ocl_vector){.array = x.array, .offset = x.offset + at, .length = rows}));
  return OCL_OK;
}

// Once the program may have edited the host copy, stock solves until the next factorization.
static PetscErrorCode SolvesOnDevice(Mat F, SparseFactor *factor, bool *on_device) {
  PetscFunctionBegin;
  PetscCall(FactorIsValidOnDevice(F, on_device));
  if (*on_device) PetscFunctionReturn(PETSC_SUCCESS);
  factor->has_triangles = false;
  ocl_buffer_release(&factor->inverse);
  FactorInstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveVec(Mat F, bool transposes, Vec b, Vec x) {
  SparseFactor *factor = SparseFactorOf(F);
  bool on_device = false;
  PetscFunctionBegin;
  PetscCall(SolvesOnDevice(F, factor, &on_device));
  if (!on_device)
    PetscCall((transposes ? MatSolveTranspose : MatSolve)(F, b, x));
  else if (factor->inverse.mem)
    PetscCall(DenseApplyInverse(factor->inverse, transposes ? FORM_TRANSPOSE : FORM_PLAIN, b, x));
  else
    PetscCall(FactorSolveVec(F, solve, factor, transposes, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveMat(Mat F, bool transposes, Mat B, Mat X) {
  SparseFactor *factor = SparseFactorOf(F);
  bool on_device = false;
  PetscFunctionBegin;
  PetscCall(SolvesOnDevice(F, factor, &on_device));
  PetscCall(on_device ? FactorSolveColumns(F, solve, factor, transposes, B, X)
                      : (transposes ? MatMatSolveTranspose : MatMatSolve)(F, B, X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSolve_OpenCL(Mat F, Vec b, Vec x) {
  return SolveVec(F, false, b, x);
}

static PetscErrorCode MatSolveTranspose_OpenCL(Mat F, Vec b, Vec x) {
  return SolveVec(F, true, b, x);
}

static PetscErrorCode MatMatSolve_OpenCL(Mat F, Mat B, Mat X) {
  return SolveMat(F, false, B, X);
}

static PetscErrorCode MatMatSolveTranspose_OpenCL(Mat F, Mat B, Mat X) {
  return SolveMat(F, true, B, X);
}

void FactorInstallSolves(Mat F, const SparseFactor *factor) {
  const bool uses_triangles = factor->lu.triangles.is_usable && factor->has_triangles;
  MatOps ops = F->ops;
  if (!uses_triangles && !factor->inverse.mem) return;
  ops->solve = MatSolve_OpenCL;
  ops->solvetranspose = MatSolveTranspose_OpenCL;
  if (!uses_triangles) return;
  ops->matsolve = MatMatSolve_OpenCL;
  ops->matsolvetranspose = MatMatSolveTranspose_OpenCL;
  ops->solveadd = ops->solvetransposeadd = NULL; // PETSc makes them from the others
}
