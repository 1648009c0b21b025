// Chooses who computes a product of matrices. PETSc asks the operands' common operation, or else
// looks for a function by their exact type names. What has no kernel goes to the function that it
// would have found for stock matrices.
#ifndef PETSCOPENCL_MAT_PRODUCTS_CHOICE_H
#define PETSCOPENCL_MAT_PRODUCTS_CHOICE_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Composes the function through which PETSc finds our products with a matrix, or takes it away. Not
// collective.
PetscErrorCode MatComposeProducts(Mat A, bool is_present);

#endif
