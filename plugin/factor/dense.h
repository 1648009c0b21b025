// The LU factor of a dense matrix.
#ifndef PETSCOPENCL_FACTOR_DENSE_H
#define PETSCOPENCL_FACTOR_DENSE_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Gives a stock dense factor, which has just been created, our operations.
PetscErrorCode DenseFactorAttach(Mat F);

// Creates the list of the matrix's row that each row of such a factor is. The caller destroys it.
PetscErrorCode DenseFactorGetRowOrder(Mat F, IS *order);

#endif
