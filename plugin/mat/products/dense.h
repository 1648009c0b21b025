// MatProduct for a sparse matrix, or its transpose, and a dense one. The dense matrices' host
// arrays are always valid, and crossing the bus takes far longer than a product. So the columns go
// one by one through the kernels of MatMult(), and need no workspace.
#ifndef PETSCOPENCL_MAT_PRODUCTS_DENSE_H
#define PETSCOPENCL_MAT_PRODUCTS_DENSE_H

#include "plugin/mat/mat.h"

// Takes the product if it is of this kind. A works on the device, and its layouts fit B's.
PetscErrorCode MatProductTryDense(Mat C);

#endif
