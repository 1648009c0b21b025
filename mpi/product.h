// A rank's share of a product of distributed matrices. With a transpose in front, some rows of the
// share are other ranks', which must add them to their own.
#ifndef OCL_MPI_PRODUCT_H
#define OCL_MPI_PRODUCT_H

#include "kernels/product/chain.h"
#include "mpi/fetch.h"

// The products A B, A^T B, B^T A B and B^H A B.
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

// Runs the symbolic phase: it destroys what `product` held, and acquires the pattern of `share`.
// The strips must have values. Collective.
PetscErrorCode ProductAnalyse(DistributedProduct *product, ProductOperands operands,
                              ocl_csr *share);

// Runs the numeric phase, on strips with the patterns that were analysed. `share` must have a
// buffer for its values. Collective.
PetscErrorCode ProductMultiply(DistributedProduct *product, ProductOperands operands,
                               const ocl_csr *share);

// Releases what the analysis made, but not the share. It accepts all zeros. Not collective.
PetscErrorCode ProductDestroy(DistributedProduct *product);

// Writes the global indices of the share's entries into a list that has room for them, in 8 bytes
// each. Not collective.
PetscErrorCode ProductListEntries(const DistributedProduct *product, ProductOperands operands,
                                  const ocl_csr *share, const ocl_coo_list *list);

#endif
