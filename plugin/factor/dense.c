#include "plugin/factor/dense.h"

#include "kernels/dense/dense_lu.h"
#include "kernels/runtime/transfer.h"
#include "plugin/dense/dense.h"
#include "plugin/factor/solve.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/petsc/mat_arrays.h"
#include "plugin/residency/mat_store.h"
#include "plugin/residency/mat_watch.h"

static const char factor_key[] = "petsc-opencl dense factor";

typedef struct {
  ocl_dense_lu lu;
  bool has_row_order; // so the device has computed the latest factorization
} DenseFactor;

static PetscErrorCode (*stock_symbolic)(Mat, Mat, IS, IS, const MatFactorInfo *);
static PetscErrorCode (*stock_numeric)(Mat, Mat, const MatFactorInfo *);

static DenseFactor *FactorOf(Mat F) {
  return AttachmentOf(F, factor_key);
}

static ocl_status solve(void *data, bool transposes, size_t columns, ocl_vector b, ocl_vector x) {
  const ocl_dense_lu *lu = &((DenseFactor *)data)->lu;
  ocl_span from, to;
  (void)LogDeviceFlops(2.0 * (PetscLogDouble)(columns * lu->n * lu->n));
  OCL_TRY(ocl_device_open(b, OCL_READ, &from));
  OCL_TRY(ocl_device_open(x, OCL_WRITE, &to));
  OCL_TRY(ocl_dense_lu_solve(lu, transposes,
                             ocl_dense_by_columns(from.buffer, from.offset, lu->n, columns),
                             ocl_dense_by_columns(to.buffer, to.offset, lu->n, columns)));
  return ocl_device_close(x, OCL_WRITE);
}

static size_t BytesOf(const ocl_dense_lu *lu) {
  return lu->n * lu->n * sizeof(PetscScalar);
}

static PetscErrorCode Download(Mat F) {
  const ocl_dense_lu *lu = &FactorOf(F)->lu;
  MatArrays host;
  PetscFunctionBegin;
  PetscCall(MatPeekArrays(F, &host));
  if (!host.values) PetscCall(MatSeqDenseSetPreallocation(F, NULL));
  PetscCall(MatPeekArrays(F, &host));
  PetscCallOpenCL(ocl_download(OCL_CARGO_VALUES, host.values, lu->factors, 0, BytesOf(lu)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock cannot solve with our order of rows, so a factor that the program may edit is uploaded for
// each solve.
static PetscErrorCode UpdateDevice(Mat F) {
  const ocl_dense_lu *lu = &FactorOf(F)->lu;
  bool is_valid = false;
  MatArrays host;
  PetscFunctionBegin;
  PetscCall(FactorIsValidOnDevice(F, &is_valid));
  if (is_valid) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatPeekArrays(F, &host));
  PetscCallOpenCL(ocl_upload(OCL_CARGO_VALUES, lu->factors, 0, host.values, BytesOf(lu)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSolve_DenseOpenCL(Mat F, Vec b, Vec x) {
  PetscFunctionBegin;
  PetscCall(UpdateDevice(F));
  PetscCall(FactorSolveVec(F, solve, FactorOf(F), false, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSolveTranspose_DenseOpenCL(Mat F, Vec b, Vec x) {
  PetscFunctionBegin;
  PetscCall(UpdateDevice(F));
  PetscCall(FactorSolveVec(F, solve, FactorOf(F), true, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMatSolve_DenseOpenCL(Mat F, Mat B, Mat X) {
  PetscFunctionBegin;
  PetscCall(UpdateDevice(F));
  PetscCall(FactorSolveMat(F, solve, FactorOf(F), false, B, X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMatSolveTranspose_DenseOpenCL(Mat F, Mat B, Mat X) {
  PetscFunctionBegin;
  PetscCall(UpdateDevice(F));
  PetscCall(FactorSolveMat(F, solve, FactorOf(F), true, B, X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Without operations of their own, MatSolveAdd() and its transpose make do with the plain solves.
static void InstallSolves(MatOps ops) {
  ops->solve = MatSolve_DenseOpenCL;
  ops->solvetranspose = MatSolveTranspose_DenseOpenCL;
  ops->matsolve = MatMatSolve_DenseOpenCL;
  ops->matsolvetranspose = MatMatSolveTranspose_DenseOpenCL;
  ops->solveadd = ops->solvetransposeadd = NULL;
}

// Stock takes a matrix that is singular, and reports it in its own words.
static PetscErrorCode MatLUFactorNumeric_DenseOpenCL(Mat F, Mat A, const MatFactorInfo *info) {
  DenseFactor *factor = FactorOf(F);
  const PetscLogDouble n = (PetscLogDouble)A->rmap->n;
  bool is_singular = true;
  ocl_dense matrix;
  PetscFunctionBegin;
  factor->has_row_order = false;
  PetscCall(MatStoreOutdate(F));
  if (A->rmap->n > 0 && A->rmap->n == A->cmap->n && MatIsDenseOpenCL(A)) {
    PetscCall(MatStoreGetDeviceDense(A, &matrix));
    PetscCallOpenCL(ocl_dense_lu_factor(&factor->lu, matrix.buffer, matrix.rows, &is_singular));
  }
  if (is_singular) {
    PetscCall(stock_numeric(F, A, info));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  factor->has_row_order = true;
  PetscCall(MatStoreDeviceFilled(F));
  F->factortype = MAT_FACTOR_LU;
  InstallSolves(F->ops);
  PetscCall(LogDeviceFlops(2 * n * n * n / 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatLUFactorSymbolic_DenseOpenCL(Mat F, Mat A, IS rows, IS columns,
                                                      const MatFactorInfo *info) {
  PetscFunctionBegin;
  PetscCall(PetscLayoutSetUp(F->rmap));
  PetscCall(PetscLayoutSetUp(F->cmap));
  PetscCall(MatDenseSetLDA(F, F->rmap->n));
  PetscCall(stock_symbolic(F, A, rows, columns, info));
  stock_numeric = F->ops->lufactornumeric;
  F->ops->lufactornumeric = MatLUFactorNumeric_DenseOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FactorClear(DenseFactor *factor) {
  ocl_dense_lu_release(&factor->lu);
  return PETSC_SUCCESS;
}
ATTACHMENT_DESTRUCTOR(DestroyFactor, FactorClear)

PetscErrorCode DenseFactorAttach(Mat F) {
  DenseFactor *factor;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate((PetscObject)F, factor_key, sizeof *factor, DestroyFactor, &factor));
  PetscCall(MatWatch(F));
  PetscCall(MatStoreKeepOnDevice(F, Download));
  stock_symbolic = F->ops->lufactorsymbolic;
  F->ops->lufactorsymbolic = F->ops->ilufactorsymbolic = MatLUFactorSymbolic_DenseOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DenseFactorGetRowOrder(Mat F, IS *order) {
  const DenseFactor *factor = FactorOf(F);
  SCRATCH_ARRAY(PetscInt, rows);
  PetscFunctionBegin;
  PetscCheck(factor && factor->has_row_order, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "This is no LU factor that the package opencl has computed from a denseopencl matrix");
  PetscCall(PetscMalloc1(factor->lu.n, &rows));
  PetscCallOpenCL(
      ocl_download_indices(OCL_CARGO_OTHER, rows, sizeof *rows, factor->lu.order, factor->lu.n));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, F->rmap->n, rows, PETSC_COPY_VALUES, order));
  PetscCall(ISSetPermutation(*order));
  PetscFunctionReturn(PETSC_SUCCESS);
}
