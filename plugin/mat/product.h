// The products of two matrices that have kernels. Each function leaves the product as it is unless
// it can take it.
#ifndef PETSCOPENCL_MAT_PRODUCT_H
#define PETSCOPENCL_MAT_PRODUCT_H

#include "plugin/mat/state.h"

// For the first two, A works on the device, and its layouts fit B's.
PetscErrorCode MatProductTrySparse(Mat C);
PetscErrorCode MatProductTryDense(Mat C);

// Gives the result the sizes of the product.
PetscErrorCode MatProductSetSizes(Mat C);

#endif
