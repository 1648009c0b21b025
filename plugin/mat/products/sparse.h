// MatProduct for two sparse matrices: A B, A^T B and P^T A P.
#ifndef PETSCOPENCL_MAT_PRODUCTS_SPARSE_H
#define PETSCOPENCL_MAT_PRODUCTS_SPARSE_H

#include "plugin/mat/mat.h"

// Collective. Installs our symbolic phase in C if its product is of this kind. A must run on the
// device, and its layouts must fit B's.
PetscErrorCode MatProductTrySparse(Mat C);

#endif
