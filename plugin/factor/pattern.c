// The pattern of a sparse factor.
#include "kernels/runtime/transfer.h"
#include "kernels/sparse/symmetric.h"
#include "kernels/sparse/tiling.h"
#include "plugin/factor/sparse_factor.h"
#include "plugin/petsc/factor_layout.h"
#include "plugin/petsc/mat_arrays.h"

// Where there is fill, the work of factoring a row grows with the square of its length.
enum { LONGEST_FILLED_ROW = 128 };

PetscErrorCode FactorHasNoFill(const SparseFactor *factor, bool *has_none) {
  PetscBool keeps_rows = PETSC_FALSE, keeps_columns = PETSC_FALSE;
  PetscFunctionBegin;
  if (factor->rows) PetscCall(ISIdentity(factor->rows, &keeps_rows));
  if (factor->columns) PetscCall(ISIdentity(factor->columns, &keeps_columns));
  *has_none =
      !factor->is_complete && factor->symbolic_info.levels == 0 && keeps_rows && keeps_columns;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UploadPattern(PetscInt rows, const PetscInt row_start[],
                                    const PetscInt column[], ocl_csr *csr) {
  const ocl_host_pattern pattern = {.rows = (size_t)rows,
                                    .columns = (size_t)rows,
                                    .entries = (size_t)row_start[rows],
                                    .index_bytes = sizeof(PetscInt),
                                    .row_start = row_start,
                                    .column = column};
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_csr_upload_pattern(csr, &pattern));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HasLongRow(PetscInt rows, const PetscInt row_start[], size_t longest) {
  for (PetscInt row = 0; row < rows; row++)
    if ((size_t)(row_start[row + 1] - row_start[row]) > longest) return true;
  return false;
}

static PetscErrorCode ReadLU(Mat F, size_t longest, ocl_csr *csr) {
  SCRATCH_ARRAY(PetscInt, row_start);
  SCRATCH_ARRAY(PetscInt, column);
  OCL_SCRATCH_CSR(of_blocks);
  MatArrays lower;
  PetscFunctionBegin;
  PetscCall(MatPeekArrays(F, &lower));
  const size_t size = lower.block_size;
  const PetscInt rows = (PetscInt)lower.rows;
  if (HasLongRow(rows, lower.row_start, longest / size)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FactorCreateLUPattern(F, &row_start, &column));
  PetscCall(UploadPattern(rows, row_start, column, size > 1 ? &of_blocks : csr));
  if (size > 1) PetscCallOpenCL(ocl_expand_pattern(&of_blocks, (ocl_tile){size, size}, csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadCholesky(Mat F, size_t longest, ocl_csr *csr) {
  const PetscInt *row_start, *column;
  const PetscInt n = F->rmap->n;
  OCL_SCRATCH_CSR(upper);
  PetscFunctionBegin;
  PetscCall(FactorGetCholeskyPattern(F, &row_start, &column));
  if (HasLongRow(n, row_start, longest)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(UploadPattern(n, row_start, column, &upper));
  PetscCallOpenCL(ocl_symmetric_pattern(&upper, csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The order is that of blocks of `size` rows.
static PetscErrorCode UploadOrder(IS order, size_t rows, size_t size, ocl_buffer *buffer) {
  SCRATCH_ARRAY(PetscInt, of_rows);
  const PetscInt *of_blocks;
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(rows, &of_rows));
  PetscCall(ISGetIndices(order, &of_blocks));
  for (size_t row = 0; row < rows; row++)
    of_rows[row] = (PetscInt)((size_t)of_blocks[row / size] * size + row % size);
  PetscCall(ISRestoreIndices(order, &of_blocks));
  PetscCallOpenCL(ocl_upload_indices(OCL_CARGO_OTHER, buffer, of_rows, sizeof *of_rows, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FactorAnalyse(Mat F, SparseFactor *factor, const ocl_csr *matrix) {
  const bool has_fill = factor->is_complete || factor->symbolic_info.levels > 0;
  const size_t longest = has_fill ? LONGEST_FILLED_ROW : OCL_LONGEST_TRIANGLE_ROW;
  const bool is_blocked = MatFamilyOf(factor->matrix)->is_blocked;
  const size_t block = is_blocked ? (size_t)factor->matrix->rmap->bs : 1;
  ocl_lu *lu = &factor->lu;
  PetscFunctionBegin;
  lu->is_symmetric = FactorIsSymmetric(F);
  if (!factor->stock_has_pattern) {
    PetscCallOpenCL(
        (lu->is_symmetric ? ocl_symmetric_pattern : ocl_csr_copy_pattern)(matrix, &lu->csr));
  } else if (factor->rows && factor->columns) {
    PetscCall((lu->is_symmetric ? ReadCholesky : ReadLU)(F, longest, &lu->csr));
    PetscCall(UploadOrder(factor->rows, matrix->rows, block, &lu->row_order));
    PetscCall(UploadOrder(factor->columns, matrix->rows, block, &lu->column_order));
  }
  if (is_blocked)
    PetscCallOpenCL(ocl_blocks_create(matrix->rows / block, NULL, 0, block, &lu->blocks));
  PetscCallOpenCL(ocl_lu_analyse(lu, longest));
  if (!lu->triangles.is_usable) ocl_lu_release(lu);
  PetscFunctionReturn(PETSC_SUCCESS);
}
