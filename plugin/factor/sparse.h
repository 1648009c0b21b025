// A sparse factor's symbolic and numeric phases.
#ifndef PETSCOPENCL_FACTOR_SPARSE_H
#define PETSCOPENCL_FACTOR_SPARSE_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Gives a stock sparse factor, which has just been created, our operations.
PetscErrorCode SparseFactorAttach(Mat F);

#endif
