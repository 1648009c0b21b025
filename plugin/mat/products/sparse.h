// MatProduct for two sparse matrices: A B, A^T B and P^T A P.
#ifndef PETSCOPENCL_MAT_PRODUCTS_SPARSE_H
#define PETSCOPENCL_MAT_PRODUCTS_SPARSE_H

#include "plugin/mat/mat.h"

// Collective. Takes the product if it is of this kind. A works on the device, and its layouts fit
// B's.
PetscErrorCode MatProductTrySparse(Mat C);

#endif
