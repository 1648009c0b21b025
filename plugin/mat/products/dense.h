// MatProduct for a sparse matrix, or its transpose, and a dense one. The columns of a denseopencl
// matrix stay on the device, and those of a stock one cross the bus in each product.
#ifndef PETSCOPENCL_MAT_PRODUCTS_DENSE_H
#define PETSCOPENCL_MAT_PRODUCTS_DENSE_H

#include "plugin/mat/mat.h"

// Installs our symbolic phase in C if its product is of this kind. A must run on the device, and
// its layouts must fit B's. Not collective.
PetscErrorCode MatProductTryDense(Mat C);

#endif
