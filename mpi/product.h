// A rank's share of a product of distributed matrices. With a transpose in front, some rows of the
// share are other ranks', which must add them to their own.
#ifndef OCL_MPI_PRODUCT_H
#define OCL_MPI_PRODUCT_H

#include "kernels/product/chain.h"
#include "mpi/fetch.h"

// The last two are B^T A B and B^H A B.
typedef enum { PRODUCT_AB, PRODUCT_ATB, PRODUCT_PTAP, PRODUCT_PHAP } ProductKind;

typedef struct {
  ProductKind kind;
  Strip *a, *b;
} ProductOperands;

// All zeros is none.
typedef struct {
  Fetch fetch;
  ocl_chain chain;
} DistributedProduct;

// All are collective. The first acquires the share's pattern, and the strips must have values.
PetscErrorCode ProductAnalyse(DistributedProduct *product, ProductOperands operands,
                              ocl_csr *share);
PetscErrorCode ProductMultiply(DistributedProduct *product, ProductOperands operands,
                               const ocl_csr *share);
PetscErrorCode ProductDestroy(DistributedProduct *product);

// Writes the global indices of the share's entries, in 8 bytes each.
PetscErrorCode ProductListEntries(const DistributedProduct *product, ProductOperands operands,
                                  const ocl_csr *share, const ocl_coo_list *list);

#endif
