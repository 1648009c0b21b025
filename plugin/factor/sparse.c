#include "plugin/factor/sparse.h"

#include "kernels/runtime/transfer.h"
#include "plugin/factor/sparse_factor.h"
#include "plugin/petsc/attachment.h"

static const char factor_key[] = "petsc-opencl factor";

SparseFactor *SparseFactorOf(Mat F) {
  return AttachmentOf(F, factor_key);
}

// Makes the variable at `slot` hold a reference to the object, and drops the one that it held.
static PetscErrorCode ReplaceReference(void *object, void *slot) {
  PetscFunctionBegin;
  PetscCall(PetscObjectReference(object));
  PetscCall(PetscObjectDereference(*(PetscObject *)slot));
  *(PetscObject *)slot = object;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Symbolic(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info,
                               bool is_complete) {
  SparseFactor *factor = SparseFactorOf(F);
  const ocl_csr *matrix = NULL;
  bool has_no_fill = false;
  PetscFunctionBegin;
  ocl_lu_release(&factor->lu);
  ocl_buffer_release(&factor->inverse);
  factor->has_triangles = factor->stock_has_pattern = false;
  PetscCall(MatStoreOutdate(F));
  PetscCall(ReplaceReference(A, &factor->matrix));
  PetscCall(ReplaceReference(rows, &factor->rows));
  PetscCall(ReplaceReference(columns, &factor->columns));
  factor->symbolic_info = *info;
  factor->is_complete = is_complete;
  factor->nonzero_state = A->nonzerostate;
  // Stock refuses such a matrix, or conjugates where we would not.
  const bool is_hermitian =
      PetscDefined(USE_COMPLEX) && FactorIsSymmetric(F) && A->hermitian == PETSC_BOOL3_TRUE;
  if (A->rmap->n > 0 && A->rmap->n == A->cmap->n && !is_hermitian)
    PetscCall(MatGetDeviceCSR(A, &matrix));
  PetscCall(FactorHasNoFill(factor, &has_no_fill));
  if (!has_no_fill) PetscCall(FactorRunStockSymbolic(F, factor));
  if (matrix) PetscCall(FactorAnalyse(F, factor, matrix));
  if (!factor->lu.triangles.is_usable) PetscCall(FactorRunStockSymbolic(F, factor));
  F->preallocated = PETSC_TRUE;
  FactorInstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatLUFactorSymbolic_OpenCL(Mat F, Mat A, IS rows, IS columns,
                                                 const MatFactorInfo *info) {
  return Symbolic(F, A, rows, columns, info, true);
}

static PetscErrorCode MatILUFactorSymbolic_OpenCL(Mat F, Mat A, IS rows, IS columns,
                                                  const MatFactorInfo *info) {
  return Symbolic(F, A, rows, columns, info, false);
}

static PetscErrorCode MatCholeskyFactorSymbolic_OpenCL(Mat F, Mat A, IS order,
                                                       const MatFactorInfo *info) {
  return Symbolic(F, A, order, order, info, true);
}

static PetscErrorCode MatICCFactorSymbolic_OpenCL(Mat F, Mat A, IS order,
                                                  const MatFactorInfo *info) {
  return Symbolic(F, A, order, order, info, false);
}

// The matrix may have other values by the time that stock needs these.
static PetscErrorCode KeepMatrixValues(SparseFactor *factor, const ocl_csr *matrix) {
  const size_t bytes = matrix->entries * sizeof(PetscScalar);
  MatVersions versions;
  PetscFunctionBegin;
  PetscCall(MatStoreGetVersions(factor->matrix, &versions));
  factor->values_version = versions.values;
  if (factor->lu.blocks.count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallOpenCL(ocl_buffer_acquire(bytes, &factor->matrix_values));
  PetscCallOpenCL(ocl_buffer_copy(matrix->value, factor->matrix_values, 0, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Whatever the device declines, the store has stock compute on the host.
static PetscErrorCode Factor(Mat F, Mat A, SparseFactor *factor) {
  const ocl_csr *matrix = NULL;
  bool is_done = false;
  PetscFunctionBegin;
  if (factor->lu.triangles.is_usable) PetscCall(MatGetDeviceCSR(A, &matrix));
  if (matrix) PetscCall(FactorOnDevice(F, factor, matrix, &is_done));
  if (!is_done) {
    factor->has_triangles = false;
    PetscCall(MatStoreGetHost(F, OCL_READ));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(KeepMatrixValues(factor, matrix));
  PetscCall(MatStoreDeviceFilled(F));
  factor->has_triangles = true;
  F->assembled = PETSC_TRUE;
  FactorInstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorNumeric_OpenCL(Mat F, Mat A, const MatFactorInfo *info) {
  SparseFactor *factor = SparseFactorOf(F);
  PetscFunctionBegin;
  PetscCheck(factor->matrix, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "The symbolic factorization must come first");
  PetscCall(MatStoreOutdate(F));
  ocl_buffer_release(&factor->inverse);
  FactorInstallOperations(F, factor);
  PetscCall(ReplaceReference(A, &factor->matrix));
  factor->numeric_info = *info;
  factor->nonzero_state = A->nonzerostate;
  PetscCall(Factor(F, A, factor));
  PetscCall(FactorTryInverse(F, factor));
  if (factor->inverse.mem) PetscCall(MatStoreDeviceFilled(F));
  FactorInstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void FactorInstallOperations(Mat F, const SparseFactor *factor) {
  MatOps ops = F->ops;
  *ops = factor->stock;
  if (ops->lufactorsymbolic) ops->lufactorsymbolic = MatLUFactorSymbolic_OpenCL;
  if (ops->ilufactorsymbolic) ops->ilufactorsymbolic = MatILUFactorSymbolic_OpenCL;
  if (ops->choleskyfactorsymbolic) ops->choleskyfactorsymbolic = MatCholeskyFactorSymbolic_OpenCL;
  if (ops->iccfactorsymbolic) ops->iccfactorsymbolic = MatICCFactorSymbolic_OpenCL;
  ops->lufactornumeric = ops->choleskyfactornumeric = MatFactorNumeric_OpenCL;
  FactorInstallHostOperations(F, factor);
  FactorInstallSolves(F, factor);
}

static PetscErrorCode FactorClear(SparseFactor *factor) {
  PetscFunctionBegin;
  ocl_lu_release(&factor->lu);
  ocl_buffer_release(&factor->inverse);
  ocl_buffer_release(&factor->matrix_values);
  PetscCall(MatDestroy(&factor->matrix));
  PetscCall(ISDestroy(&factor->rows));
  PetscCall(ISDestroy(&factor->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyFactor, FactorClear)

PetscErrorCode SparseFactorAttach(Mat F) {
  SparseFactor *factor;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate((PetscObject)F, factor_key, sizeof *factor, DestroyFactor, &factor));
  factor->stock = *F->ops;
  PetscCall(MatStoreKeepOnDevice(F, FactorRunStockNumeric));
  FactorInstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}
