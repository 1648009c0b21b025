// A dense LU with partial pivoting, of a sparse matrix that has all its rows on one rank's device.
#ifndef PETSCOPENCL_FACTOR_DENSE_OF_SPARSE_H
#define PETSCOPENCL_FACTOR_DENSE_OF_SPARSE_H

#include "kernels/dense/dense_lu.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Factors a sequential matrix. The factor is good if it fits the device and solves a random system.
// The caller releases it either way.
PetscErrorCode DenseFactorSparse(Mat A, ocl_dense_lu *lu, bool *is_good);

// Solves for a rank's own entries of the two Vecs.
PetscErrorCode DenseSolve(const ocl_dense_lu *lu, bool transposes, Vec b, Vec x);

#endif
