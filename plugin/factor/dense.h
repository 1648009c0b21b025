// The LU factor of a dense matrix.
#ifndef PETSCOPENCL_FACTOR_DENSE_H
#define PETSCOPENCL_FACTOR_DENSE_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Gives a stock dense factor, which has just been created, our operations.
PetscErrorCode DenseFactorAttach(Mat F);

// Creates the permutation of P A = L U: its entry i is the row of A that became row i. The caller
// destroys it. Fails unless the device has computed the latest factorization.
PetscErrorCode DenseFactorGetRowOrder(Mat F, IS *order);

#endif
