#include "mpi/product.h"

static PetscErrorCode GetFactors(const DistributedProduct *product, ProductOperands operands,
                                 ocl_factors *factors) {
  ocl_matrix *a = operands.a->matrix, *b = operands.b->matrix, *transpose;
  const ocl_csr *last = product->fetch.values ? &product->fetch.stack : &b->csr;
  PetscFunctionBegin;
  if (operands.kind == PRODUCT_AB) {
    *factors = (ocl_factors){.count = 2, .list = {&a->csr, last}};
  } else if (operands.kind == PRODUCT_ATB) {
    PetscCallOpenCL(ocl_matrix_get_transpose(a, false, &transpose));
    *factors = (ocl_factors){.count = 2, .list = {&transpose->csr, last}};
  } else {
    PetscCallOpenCL(ocl_matrix_get_transpose(b, operands.kind == PRODUCT_PHAP, &transpose));
    *factors = (ocl_factors){.count = 3, .list = {&transpose->csr, &a->csr, last}};
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductAnalyse(DistributedProduct *product, ProductOperands operands,
                              ocl_csr *share) {
  ocl_factors factors;
  PetscMPIInt ranks;
  PetscFunctionBegin;
  PetscCall(ProductDestroy(product));
  PetscCallMPI(MPI_Comm_size(operands.a->row_layout->comm, &ranks));
  if (ranks > 1 && operands.kind != PRODUCT_ATB)
    PetscCall(FetchCreate(&operands.a->columns, operands.b, &product->fetch));
  PetscCall(GetFactors(product, operands, &factors));
  PetscCallOpenCL(ocl_chain_analyse(&product->chain, factors, share));
  ocl_matrix_return_transpose();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductMultiply(DistributedProduct *product, ProductOperands operands,
                               const ocl_csr *share) {
  ocl_factors factors;
  PetscFunctionBegin;
  if (product->fetch.values) PetscCall(FetchValues(&product->fetch, operands.b));
  PetscCall(GetFactors(product, operands, &factors));
  PetscCallOpenCL(ocl_chain_multiply(&product->chain, factors, share));
  ocl_matrix_return_transpose();
  ocl_buffer_release(&product->fetch.stack.value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductDestroy(DistributedProduct *product) {
  ocl_chain_release(&product->chain);
  return FetchDestroy(&product->fetch);
}

PetscErrorCode ProductListEntries(const DistributedProduct *product, ProductOperands operands,
                                  const ocl_csr *share, const ocl_coo_list *list) {
  const Strip *a = operands.a, *b = operands.b;
  const ocl_numbering rows = operands.kind == PRODUCT_AB    ? NumberingOfOwn(a->row_layout)
                             : operands.kind == PRODUCT_ATB ? a->columns.device
                                                            : b->columns.device;
  const Numbering *columns = product->fetch.values ? &product->fetch.columns : &b->columns;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_list_entries(share, &rows, &columns->device, 0, list));
  PetscFunctionReturn(PETSC_SUCCESS);
}
