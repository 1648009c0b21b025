#include "plugin/mat/products/result.h"

#include "plugin/mat/assembly/device_only.h"
#include "plugin/mat/assembly/entries.h"

PetscErrorCode MatProductSetSizes(Mat C) {
  const Mat_Product *product = C->product;
  PetscLayout columns = product->B->cmap, rows = columns;
  PetscInt row_block, column_block;
  PetscFunctionBegin;
  if (product->type == MATPRODUCT_AB) rows = product->A->rmap;
  if (product->type == MATPRODUCT_AtB) rows = product->A->cmap;
  PetscCall(MatSetSizes(C, rows->n, columns->n, rows->N, columns->N));
  PetscCall(PetscLayoutGetBlockSize(rows, &row_block));
  PetscCall(PetscLayoutGetBlockSize(columns, &column_block));
  if (row_block > 1 || column_block > 1) PetscCall(MatSetBlockSizes(C, row_block, column_block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The entries that the result keeps follow the product's, with zeros for values.
static PetscErrorCode AnalyseAssembly(Mat C, ProductOperands operands, bool keeps_entries,
                                      MatSymbolicProduct *symbolic) {
  DistributedRows rows;
  bool grows = true;
  OCL_SCRATCH_PATTERN(pattern);
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  if (keeps_entries) PetscCall(MatStoreGetDevice(C, OCL_READ, &rows));
  const size_t kept = keeps_entries ? DistributedEntries(rows) : 0;
  list = (ocl_coo_list){.count = symbolic->share.entries + kept, .index_bytes = sizeof(int64_t)};
  PetscCallOpenCL(ocl_coo_list_acquire(&list));
  PetscCall(ProductListEntries(&symbolic->product, operands, &symbolic->share, &list));
  if (keeps_entries) PetscCall(MatListEntries(C, rows, symbolic->share.entries, &list));
  PetscCall(MatFillAnalyse(MatAssemblyTarget(C), &list, &symbolic->fill, &pattern));
  if (keeps_entries) PetscCall(MatFillOutgrows(C, &symbolic->fill, kept, &grows));
  if (grows) PetscCall(MatTakePattern(C, &pattern));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSymbolicProductCreate(Mat C, ProductOperands operands, bool keeps_entries,
                                        MatSymbolicProduct *symbolic) {
  PetscFunctionBegin;
  PetscCall(MatSymbolicProductDestroy(symbolic));
  PetscCall(ProductAnalyse(&symbolic->product, operands, &symbolic->share));
  ocl_buffer_release(&symbolic->share.value);
  if (keeps_entries || MatFamilyOf(C)->is_mpi) {
    PetscCall(AnalyseAssembly(C, operands, keeps_entries, symbolic));
  } else {
    ocl_coo_pattern whole = {.own = symbolic->share};
    symbolic->fill.entries[0] = symbolic->share.entries;
    const PetscErrorCode outcome = MatTakePattern(C, &whole);
    symbolic->share = whole.own;
    PetscCall(outcome);
  }
  // As stock's does, it takes new entries.
  PetscCall(MatSetOption(C, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSymbolicProductCreateOnDevice(Mat C, ProductOperands operands,
                                                MatSymbolicProduct *symbolic) {
  PetscFunctionBegin;
  PetscCall(MatSymbolicProductDestroy(symbolic));
  PetscCall(ProductAnalyse(&symbolic->product, operands, &symbolic->share));
  symbolic->fill.entries[0] = symbolic->share.entries;
  symbolic->stays_on_device = true;
  PetscCall(MatDeviceOnlyTakeRows(C, &symbolic->share));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillOnDevice(Mat C, ProductOperands operands, MatSymbolicProduct *symbolic) {
  DistributedRows rows;
  ocl_buffer values;
  PetscFunctionBegin;
  PetscCall(MatDeviceOnlyGetValues(C, &values));
  PetscCall(MatStoreGetDevice(C, OCL_WRITE, &rows));
  PetscCall(ProductMultiply(&symbolic->product, operands, &rows.diagonal->csr));
  PetscCall(MatDeviceOnlyRestoreValues(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The product's terms go into a buffer that has zeros for the entries that C keeps, or into one of
// their own for an assembly. If C's store has taken the pattern, they go straight into C.
static PetscErrorCode FillAndWriteThrough(Mat C, ProductOperands operands,
                                          MatSymbolicProduct *symbolic) {
  ocl_csr share = symbolic->share;
  DistributedRows rows;
  OCL_SCRATCH(values);
  PetscFunctionBegin;
  if (symbolic->fill.assembly.given > share.entries) {
    PetscCall(AssemblyUploadValues(&symbolic->fill.assembly, NULL, &values));
    share.value = values;
  } else if (share.row_start.mem) {
    PetscCallOpenCL(ocl_buffer_acquire(share.entries * sizeof(PetscScalar), &values));
    share.value = values;
  } else {
    PetscCall(MatStoreGetDevice(C, OCL_WRITE, &rows));
    share = rows.diagonal->csr;
  }
  PetscCall(ProductMultiply(&symbolic->product, operands, &share));
  PetscCall(MatFillAndAssemble(C, &symbolic->fill, share.value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSymbolicProductFill(Mat C, ProductOperands operands,
                                      MatSymbolicProduct *symbolic) {
  return (symbolic->stays_on_device ? FillOnDevice : FillAndWriteThrough)(C, operands, symbolic);
}

PetscErrorCode MatSymbolicProductDestroy(MatSymbolicProduct *symbolic) {
  PetscFunctionBegin;
  ocl_csr_release(&symbolic->share);
  PetscCall(ProductDestroy(&symbolic->product));
  MatFillRelease(&symbolic->fill);
  symbolic->stays_on_device = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}
