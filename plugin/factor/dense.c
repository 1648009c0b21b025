// The LU factor of a dense matrix. It lives on the device, and reaches the host only if it is read.
#include "plugin/dense/dense.h"
#include "kernels/dense/dense_lu.h"
#include "kernels/runtime/transfer.h"
#include "plugin/factor/factor.h"
#include "plugin/petsc/attachment.h"

#include <petsc/private/matimpl.h>

static const char factor_key[] = "petsc-opencl dense factor";

typedef struct {
  ocl_dense_lu lu;
  bool is_on_device, is_on_host;
} DenseFactor;

static PetscErrorCode (*stock_symbolic)(Mat, Mat, IS, IS, const MatFactorInfo *);
static PetscErrorCode (*stock_numeric)(Mat, Mat, const MatFactorInfo *);
static PetscErrorCode (*stock_get_array)(Mat, PetscScalar **);

static DenseFactor *FactorOf(Mat F) {
  DenseFactor *factor = NULL;
  (void)AttachmentGet((PetscObject)F, factor_key, &factor); // a look-up that cannot fail
  return factor;
}

static ocl_status solve(void *data, bool transposes, size_t columns, ocl_vector b, ocl_vector x) {
  const ocl_dense_lu *lu = &((DenseFactor *)data)->lu;
  ocl_span from, to;
  if (!((DenseFactor *)data)->is_on_device) return FACTOR_HAS_FAILED();
  (void)PetscLogFlops(2.0 * (PetscLogDouble)(columns * lu->n * lu->n));
  OCL_TRY(ocl_device_open(b, OCL_READ, &from));
  OCL_TRY(ocl_device_open(x, OCL_WRITE, &to));
  OCL_TRY(ocl_dense_lu_solve(lu, transposes,
                             ocl_dense_by_columns(from.buffer, from.offset, lu->n, columns),
                             ocl_dense_by_columns(to.buffer, to.offset, lu->n, columns)));
  return ocl_device_close(x, OCL_WRITE);
}

FACTOR_SOLVES(solve, FactorOf)

static PetscErrorCode GetArray(Mat F, PetscScalar **array) {
  DenseFactor *factor = FactorOf(F);
  PetscFunctionBegin;
  PetscCall(stock_get_array(F, array));
  if (!*array) PetscCall(MatSeqDenseSetPreallocation(F, NULL));
  PetscCall(stock_get_array(F, array));
  if (factor->is_on_device && !factor->is_on_host)
    PetscCallOpenCL(ocl_download(OCL_CARGO_VALUES, *array, factor->lu.factors, 0,
                                 factor->lu.n * factor->lu.n * sizeof **array));
  factor->is_on_host = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock takes a matrix that is singular, and reports it in its own words.
static PetscErrorCode Numeric(Mat F, Mat A, const MatFactorInfo *info) {
  DenseFactor *factor = FactorOf(F);
  const PetscLogDouble n = (PetscLogDouble)A->rmap->n;
  bool is_singular = true;
  ocl_dense matrix;
  PetscFunctionBegin;
  factor->is_on_device = factor->is_on_host = false;
  if (A->rmap->n > 0 && A->rmap->n == A->cmap->n && MatIsDenseOpenCL(A)) {
    PetscCall(MatGetDeviceDense(A, &matrix));
    PetscCallOpenCL(ocl_dense_lu_factor(&factor->lu, matrix.buffer, matrix.rows, &is_singular));
  }
  if (is_singular) {
    PetscCall(stock_numeric(F, A, info));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  factor->is_on_device = true;
  F->factortype = MAT_FACTOR_LU;
  InstallSolves(F->ops);
  PetscCall(PetscLogFlops(2 * n * n * n / 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Symbolic(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info) {
  PetscFunctionBegin;
  PetscCall(PetscLayoutSetUp(F->rmap));
  PetscCall(PetscLayoutSetUp(F->cmap));
  PetscCall(MatDenseSetLDA(F, F->rmap->n));
  PetscCall(stock_symbolic(F, A, rows, columns, info));
  stock_numeric = F->ops->lufactornumeric;
  F->ops->lufactornumeric = Numeric;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FactorDestroy(void *factor) {
  ocl_dense_lu_release(&((DenseFactor *)factor)->lu);
  return PetscFree(factor);
}

PetscErrorCode DenseFactorAttach(Mat F) {
  PetscObject object = (PetscObject)F;
  DenseFactor *factor;
  PetscFunctionBegin;
  PetscCall(PetscNew(&factor));
  PetscCall(AttachmentSet(object, factor_key, factor, FactorDestroy));
  stock_symbolic = F->ops->lufactorsymbolic;
  F->ops->lufactorsymbolic = F->ops->ilufactorsymbolic = Symbolic;
  PetscCall(PetscObjectQueryFunction(object, "MatDenseGetArray_C", &stock_get_array));
  PetscCall(PetscObjectComposeFunction(object, "MatDenseGetArray_C", GetArray));
  PetscCall(PetscObjectComposeFunction(object, "MatDenseGetArrayRead_C", GetArray));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DenseFactorGetRowOrder(Mat F, IS *order) {
  const DenseFactor *factor = FactorOf(F);
  PetscInt *rows;
  PetscFunctionBegin;
  PetscCheck(factor && factor->is_on_device, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "This is no LU factor that the package opencl has computed from a denseopencl matrix");
  PetscCall(PetscMalloc1(factor->lu.n, &rows));
  PetscCallOpenCL(
      ocl_download_indices(OCL_CARGO_OTHER, rows, sizeof *rows, factor->lu.order, factor->lu.n));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, F->rmap->n, rows, PETSC_OWN_POINTER, order));
  PetscCall(ISSetPermutation(*order));
  PetscFunctionReturn(PETSC_SUCCESS);
}
