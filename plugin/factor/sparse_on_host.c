// What stock does for a sparse factor: its own two phases, and the operations that have no kernel.
#include "kernels/runtime/transfer.h"
#include "plugin/factor/sparse_factor.h"
#include "plugin/petsc/aij_hooks.h"

// Stock runs with its own operations in place, and may change them.
#define CALL_STOCK(F, factor, call)                                                                \
  do {                                                                                             \
    *(F)->ops = (factor)->stock;                                                                   \
    const PetscErrorCode outcome_ = (F)->ops->call;                                                \
    (factor)->stock = *(F)->ops;                                                                   \
    FactorInstallOperations(F, factor);                                                            \
    PetscCall(outcome_);                                                                           \
  } while (0)

PetscErrorCode FactorRunStockSymbolic(Mat F, SparseFactor *factor) {
  Mat A = factor->matrix;
  const MatFactorInfo *info = &factor->symbolic_info;
  const PetscBool was_assembled = F->assembled;
  PetscFunctionBegin;
  if (factor->stock_has_pattern) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(A->nonzerostate == factor->nonzero_state, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: this needs the factor on the host, but the matrix has a new pattern. "
             "Factor it again");
  PetscCall(MatStoreGetHost(A, OCL_READ));
  if (!FactorIsSymmetric(F) && factor->is_complete)
    CALL_STOCK(F, factor, lufactorsymbolic(F, A, factor->rows, factor->columns, info));
  else if (!FactorIsSymmetric(F))
    CALL_STOCK(F, factor, ilufactorsymbolic(F, A, factor->rows, factor->columns, info));
  else if (factor->is_complete)
    CALL_STOCK(F, factor, choleskyfactorsymbolic(F, A, factor->rows, info));
  else
    CALL_STOCK(F, factor, iccfactorsymbolic(F, A, factor->rows, info));
  factor->stock_has_pattern = true;
  if (was_assembled) F->assembled = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives a reference to a matrix with the values that were factored. If the matrix has had new ones
// since, that is a copy, filled from those that the factor has kept on the device.
static PetscErrorCode GetMatrixAsFactored(const SparseFactor *factor, Mat *A) {
  MatVersions versions;
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatStoreGetHost(factor->matrix, OCL_READ));
  PetscCall(MatStoreGetVersions(factor->matrix, &versions));
  if (!factor->has_triangles || versions.values == factor->values_version) {
    PetscCall(PetscObjectReference((PetscObject)factor->matrix));
    *A = factor->matrix;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCheck(factor->matrix_values.mem && factor->matrix->nonzerostate == factor->nonzero_state,
             PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: this needs the factor on the host, but the matrix has changed. Factor "
             "it again");
  PetscCall(MatDuplicate(factor->matrix, MAT_DO_NOT_COPY_VALUES, A));
  PetscCall(MatGetInfo(*A, MAT_LOCAL, &info));
  PetscCallOpenCL(ocl_download(OCL_CARGO_VALUES, MatSeqAIJPeek(*A).values, factor->matrix_values, 0,
                               (size_t)info.nz_used * sizeof(PetscScalar)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FactorRunStockNumeric(Mat F) {
  SparseFactor *factor = SparseFactorOf(F);
  SCRATCH_MAT(A);
  PetscFunctionBegin;
  PetscCall(FactorRunStockSymbolic(F, factor));
  PetscCall(GetMatrixAsFactored(factor, &A));
  if (FactorIsSymmetric(F))
    CALL_STOCK(F, factor, choleskyfactornumeric(F, A, &factor->numeric_info));
  else
    CALL_STOCK(F, factor, lufactornumeric(F, A, &factor->numeric_info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The body of an operation that has no kernel.
#define RUN_ON_HOST(F, operation, ...)                                                             \
  do {                                                                                             \
    SparseFactor *factor = SparseFactorOf(F);                                                      \
    PetscCall(MatStoreGetHost(F, OCL_READ));                                                       \
    PetscCheck(factor->stock.operation, PETSC_COMM_SELF, PETSC_ERR_SUP,                            \
               "This factor has no " #operation);                                                  \
    CALL_STOCK(F, factor, operation(F, __VA_ARGS__));                                              \
  } while (0)

static PetscErrorCode MatForwardSolve_OnHost(Mat F, Vec b, Vec x) {
  PetscFunctionBegin;
  RUN_ON_HOST(F, forwardsolve, b, x);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatBackwardSolve_OnHost(Mat F, Vec b, Vec x) {
  PetscFunctionBegin;
  RUN_ON_HOST(F, backwardsolve, b, x);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_OnHost(Mat F, Vec diagonal) {
  PetscFunctionBegin;
  RUN_ON_HOST(F, getdiagonal, diagonal);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetInertia_OnHost(Mat F, PetscInt *negative, PetscInt *zero,
                                           PetscInt *positive) {
  PetscFunctionBegin;
  RUN_ON_HOST(F, getinertia, negative, zero, positive);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc shows only a summary of a factor. With no fill, that is the matrix's own.
static PetscErrorCode MatView_FactorOpenCL(Mat F, PetscViewer viewer) {
  SparseFactor *factor = SparseFactorOf(F);
  PetscFunctionBegin;
  if (!factor->stock_has_pattern && !FactorIsSymmetric(F)) {
    PetscCall(factor->stock.view(factor->matrix, viewer));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(FactorRunStockSymbolic(F, factor));
  CALL_STOCK(F, factor, view(F, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// What stock would say of a factor with no fill.
static PetscErrorCode MatGetInfo_FactorWithoutFill(Mat F, PETSC_UNUSED MatInfoType type,
                                                   MatInfo *info) {
  const SparseFactor *factor = SparseFactorOf(F);
  const ocl_lu *lu = &factor->lu;
  MatInfo of_matrix;
  PetscFunctionBegin;
  PetscCall(MatGetInfo(factor->matrix, MAT_LOCAL, &of_matrix));
  const PetscLogDouble entries = (PetscLogDouble)lu->csr.entries,
                       rows = (PetscLogDouble)lu->csr.rows;
  *info =
      (MatInfo){.block_size = of_matrix.block_size, .fill_ratio_given = factor->symbolic_info.fill};
  info->nz_used = info->nz_allocated = lu->is_symmetric ? (entries + rows) / 2 : entries;
  info->fill_ratio_needed = (entries + rows) / (of_matrix.nz_used + rows);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void FactorInstallHostOperations(Mat F, const SparseFactor *factor) {
  MatOps ops = F->ops;
  if (!factor->lu.triangles.is_usable) return;
  if (!factor->stock_has_pattern) ops->getinfo = MatGetInfo_FactorWithoutFill;
  ops->view = MatView_FactorOpenCL;
  if (!factor->has_triangles) return;
  ops->getdiagonal = MatGetDiagonal_OnHost;
  if (!FactorIsSymmetric(F)) return;
  ops->forwardsolve = MatForwardSolve_OnHost;
  ops->backwardsolve = MatBackwardSolve_OnHost;
  ops->getinertia = MatGetInertia_OnHost;
}
