// The result of a product that the device computes.
#ifndef PETSCOPENCL_MAT_PRODUCTS_RESULT_H
#define PETSCOPENCL_MAT_PRODUCTS_RESULT_H

#include "mpi/product.h"
#include "plugin/mat/assembly/fill.h"

// Gives the result of a MatProduct its sizes.
PetscErrorCode MatProductSetSizes(Mat C);

// The symbolic phase of a product of sparse matrices. All zeros is none.
typedef struct {
  DistributedProduct product;
  ocl_csr share; // the pattern of this rank's terms, unless the result's store has taken it
  MatFill fill;
  bool stays_on_device;
} MatSymbolicProduct;

// Collective. Gives the product's pattern to an AIJ matrix that has its type and layouts, and may
// leave it unassembled. With `keeps_entries`, an assembled matrix keeps its own entries as well.
PetscErrorCode MatSymbolicProductCreate(Mat C, ProductOperands operands, bool keeps_entries,
                                        MatSymbolicProduct *symbolic);

// The same for a private sequential matrix without entries, which then lives on the device alone.
PetscErrorCode MatSymbolicProductCreateOnDevice(Mat C, ProductOperands operands,
                                                MatSymbolicProduct *symbolic);

// Collective. The numeric phase, which gives the matrix its values and assembles it.
PetscErrorCode MatSymbolicProductFill(Mat C, ProductOperands operands,
                                      MatSymbolicProduct *symbolic);

// Frees what it holds, and leaves it all zeros.
PetscErrorCode MatSymbolicProductDestroy(MatSymbolicProduct *symbolic);

#endif
