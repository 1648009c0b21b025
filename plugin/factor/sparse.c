// The operations of a sparse factor.
#include "plugin/factor/sparse.h"

#include "kernels/runtime/transfer.h"
#include "plugin/dense/dense.h"
#include "plugin/mat/state.h"
#include "plugin/petsc/attachment.h"

static const char factor_key[] = "petsc-opencl factor";

static void InstallOperations(Mat F, const SparseFactor *factor);

// Stock runs with its own operations in place, and may change them.
#define CALL_STOCK(F, factor, call)                                                                \
  do {                                                                                             \
    *(F)->ops = (factor)->stock;                                                                   \
    const PetscErrorCode outcome_ = (F)->ops->call;                                                \
    (factor)->stock = *(F)->ops;                                                                   \
    InstallOperations(F, factor);                                                                  \
    PetscCall(outcome_);                                                                           \
  } while (0)

static SparseFactor *FactorOf(Mat F) {
  SparseFactor *factor = NULL;
  (void)AttachmentGet((PetscObject)F, factor_key, &factor); // a look-up that cannot fail
  return factor;
}

static PetscErrorCode RunStockSymbolic(Mat F, SparseFactor *factor) {
  Mat A = factor->matrix;
  const MatFactorInfo *info = &factor->symbolic_info;
  const PetscBool was_assembled = F->assembled;
  PetscFunctionBegin;
  if (factor->stock_has_pattern) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(A->nonzerostate == factor->nonzero_state, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: this needs the factor on the host, but the matrix has a new pattern. "
             "Factor it again");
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

static PetscErrorCode GetMatrixAsFactored(const SparseFactor *factor, Mat *A) {
  PetscScalar *values;
  MatInfo info;
  PetscFunctionBegin;
  *A = factor->matrix;
  if (((PetscObject)*A)->state == factor->state) {
    PetscCall(PetscObjectReference((PetscObject)*A));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCheck(factor->matrix_values.mem && (*A)->nonzerostate == factor->nonzero_state,
             PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: this needs the factor on the host, but the matrix has changed. Factor "
             "it again");
  PetscCall(MatDuplicate(factor->matrix, MAT_DO_NOT_COPY_VALUES, A));
  PetscCall(MatGetInfo(*A, MAT_LOCAL, &info));
  PetscCall(MatSeqAIJGetArrayWrite(*A, &values));
  PetscCallOpenCL(ocl_download(OCL_CARGO_VALUES, values, factor->matrix_values, 0,
                               (size_t)info.nz_used * sizeof *values));
  PetscCall(MatSeqAIJRestoreArrayWrite(*A, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunStockNumeric(Mat F, SparseFactor *factor) {
  Mat A;
  PetscFunctionBegin;
  if (factor->stock_has_values) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(RunStockSymbolic(F, factor));
  PetscCall(GetMatrixAsFactored(factor, &A));
  if (FactorIsSymmetric(F))
    CALL_STOCK(F, factor, choleskyfactornumeric(F, A, &factor->numeric_info));
  else
    CALL_STOCK(F, factor, lufactornumeric(F, A, &factor->numeric_info));
  factor->stock_has_values = true;
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Keep(void *object, void *slot) {
  PetscFunctionBegin;
  PetscCall(PetscObjectReference(object));
  PetscCall(PetscObjectDereference(*(PetscObject *)slot));
  *(PetscObject *)slot = object;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Symbolic(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info,
                               bool is_complete) {
  SparseFactor *factor = FactorOf(F);
  const ocl_csr *matrix = NULL;
  bool has_no_fill = false;
  PetscFunctionBegin;
  ocl_lu_release(&factor->lu);
  ocl_buffer_release(&factor->inverse);
  factor->solves_on_device = factor->stock_has_pattern = factor->stock_has_values = false;
  PetscCall(Keep(A, &factor->matrix));
  PetscCall(Keep(rows, &factor->rows));
  PetscCall(Keep(columns, &factor->columns));
  factor->symbolic_info = *info;
  factor->is_complete = is_complete;
  factor->nonzero_state = A->nonzerostate;
  // Stock refuses such a matrix, or conjugates where we would not.
  const bool is_hermitian =
      PetscDefined(USE_COMPLEX) && FactorIsSymmetric(F) && A->hermitian == PETSC_BOOL3_TRUE;
  if (A->rmap->n > 0 && A->rmap->n == A->cmap->n && !is_hermitian)
    PetscCall(MatGetDeviceCSR(A, &matrix));
  PetscCall(FactorHasNoFill(factor, &has_no_fill));
  if (!has_no_fill) PetscCall(RunStockSymbolic(F, factor));
  if (matrix) PetscCall(FactorAnalyse(F, factor, matrix));
  if (!factor->lu.triangles.is_usable) PetscCall(RunStockSymbolic(F, factor));
  F->preallocated = PETSC_TRUE;
  InstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define SYMBOLIC_PHASES(LU, Cholesky, is_complete)                                                 \
  static PetscErrorCode LU(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info) {         \
    return Symbolic(F, A, rows, columns, info, is_complete);                                       \
  }                                                                                                \
  static PetscErrorCode Cholesky(Mat F, Mat A, IS order, const MatFactorInfo *info) {              \
    return Symbolic(F, A, order, order, info, is_complete);                                        \
  }
SYMBOLIC_PHASES(LUSymbolic, CholeskySymbolic, true)
SYMBOLIC_PHASES(ILUSymbolic, ICCSymbolic, false)

static PetscErrorCode Factor(Mat F, Mat A, const MatFactorInfo *info) {
  SparseFactor *factor = FactorOf(F);
  const ocl_csr *matrix = NULL;
  PetscFunctionBegin;
  PetscCheck(factor->matrix, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "The symbolic factorization must come first");
  PetscCall(Keep(A, &factor->matrix));
  factor->numeric_info = *info;
  factor->state = ((PetscObject)A)->state;
  factor->nonzero_state = A->nonzerostate;
  factor->solves_on_device = factor->stock_has_values = false;
  if (factor->lu.triangles.is_usable) PetscCall(MatGetDeviceCSR(A, &matrix));
  if (matrix) PetscCall(FactorOnDevice(F, factor, matrix, &factor->solves_on_device));
  InstallOperations(F, factor);
  if (!matrix || !factor->solves_on_device) {
    PetscCall(RunStockNumeric(F, factor));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  F->assembled = PETSC_TRUE;
  if (factor->lu.blocks.count) PetscFunctionReturn(PETSC_SUCCESS);
  const size_t bytes = matrix->entries * sizeof(PetscScalar);
  PetscCallOpenCL(ocl_buffer_acquire(bytes, &factor->matrix_values));
  PetscCallOpenCL(ocl_buffer_copy(matrix->value, factor->matrix_values, 0, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Numeric(Mat F, Mat A, const MatFactorInfo *info) {
  SparseFactor *factor = FactorOf(F);
  PetscFunctionBegin;
  ocl_buffer_release(&factor->inverse);
  InstallOperations(F, factor);
  PetscCall(Factor(F, A, info));
  PetscCall(FactorTryInverse(F, factor));
  InstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSolve_Inverse(Mat F, Vec b, Vec x) {
  return DenseApplyInverse(FactorOf(F)->inverse, FORM_PLAIN, b, x);
}

static PetscErrorCode MatSolveTranspose_Inverse(Mat F, Vec b, Vec x) {
  return DenseApplyInverse(FactorOf(F)->inverse, FORM_TRANSPOSE, b, x);
}

static ocl_status solve(void *data, bool transposes, size_t columns, ocl_vector b, ocl_vector x) {
  ocl_lu *lu = &((SparseFactor *)data)->lu;
  const size_t rows = lu->csr.rows;
  if (!((SparseFactor *)data)->solves_on_device) return FACTOR_HAS_FAILED();
  (void)PetscLogFlops((PetscLogDouble)(columns * (2 * lu->csr.entries - rows)));
  for (size_t at = 0; at < columns * rows; at += rows)
    OCL_TRY(ocl_lu_solve(lu, transposes, (ocl_vector){b.array, b.offset + at, rows},
                         (ocl_vector){x.array, x.offset + at, rows}));
  return OCL_OK;
}

FACTOR_SOLVES(solve, FactorOf)

#define ON_HOST(operation, parameters, arguments)                                                  \
  static PetscErrorCode operation##_OnHost parameters {                                            \
    SparseFactor *factor = FactorOf(F);                                                            \
    PetscFunctionBegin;                                                                            \
    PetscCall(RunStockNumeric(F, factor));                                                         \
    PetscCheck(factor->stock.operation, PETSC_COMM_SELF, PETSC_ERR_SUP,                            \
               "This factor has no " #operation);                                                  \
    CALL_STOCK(F, factor, operation arguments);                                                    \
    PetscFunctionReturn(PETSC_SUCCESS);                                                            \
  }
ON_HOST(forwardsolve, (Mat F, Vec b, Vec x), (F, b, x))
ON_HOST(backwardsolve, (Mat F, Vec b, Vec x), (F, b, x))
ON_HOST(getdiagonal, (Mat F, Vec diagonal), (F, diagonal))
ON_HOST(getinertia, (Mat F, PetscInt *negative, PetscInt *zero, PetscInt *positive),
        (F, negative, zero, positive))

// PETSc shows only a summary of a factor. With no fill, that is the matrix's own.
static PetscErrorCode View(Mat F, PetscViewer viewer) {
  SparseFactor *factor = FactorOf(F);
  PetscFunctionBegin;
  if (!factor->stock_has_pattern && !FactorIsSymmetric(F)) {
    PetscCall(factor->stock.view(factor->matrix, viewer));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(RunStockSymbolic(F, factor));
  CALL_STOCK(F, factor, view(F, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// What stock would say of a factor with no fill.
static PetscErrorCode GetInfoWithoutStock(Mat F, PETSC_UNUSED MatInfoType type, MatInfo *info) {
  const SparseFactor *factor = FactorOf(F);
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

static void InstallPhasesAndSolves(Mat F, const SparseFactor *factor) {
  MatOps ops = F->ops;
  *ops = factor->stock;
  if (ops->lufactorsymbolic) ops->lufactorsymbolic = LUSymbolic;
  if (ops->ilufactorsymbolic) ops->ilufactorsymbolic = ILUSymbolic;
  if (ops->choleskyfactorsymbolic) ops->choleskyfactorsymbolic = CholeskySymbolic;
  if (ops->iccfactorsymbolic) ops->iccfactorsymbolic = ICCSymbolic;
  ops->lufactornumeric = ops->choleskyfactornumeric = Numeric;
  if (!factor->lu.triangles.is_usable) return;
  if (!factor->stock_has_pattern) ops->getinfo = GetInfoWithoutStock;
  ops->view = View;
  if (!factor->solves_on_device) return;
  InstallSolves(ops);
  ops->getdiagonal = getdiagonal_OnHost;
  if (!FactorIsSymmetric(F)) return;
  ops->forwardsolve = forwardsolve_OnHost;
  ops->backwardsolve = backwardsolve_OnHost;
  ops->getinertia = getinertia_OnHost;
}

static void InstallOperations(Mat F, const SparseFactor *factor) {
  InstallPhasesAndSolves(F, factor);
  if (!factor->inverse.mem) return;
  F->ops->solve = MatSolve_Inverse;
  F->ops->solvetranspose = MatSolveTranspose_Inverse;
}

static PetscErrorCode FactorDestroy(void *data) {
  SparseFactor *factor = data;
  PetscFunctionBegin;
  ocl_lu_release(&factor->lu);
  ocl_buffer_release(&factor->inverse);
  ocl_buffer_release(&factor->matrix_values);
  PetscCall(MatDestroy(&factor->matrix));
  PetscCall(ISDestroy(&factor->rows));
  PetscCall(ISDestroy(&factor->columns));
  PetscCall(PetscFree(factor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SparseFactorAttach(Mat F) {
  SparseFactor *factor;
  PetscFunctionBegin;
  PetscCall(PetscNew(&factor));
  factor->stock = *F->ops;
  PetscCall(AttachmentSet((PetscObject)F, factor_key, factor, FactorDestroy));
  InstallOperations(F, factor);
  PetscFunctionReturn(PETSC_SUCCESS);
}
