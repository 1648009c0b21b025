// The pointers to its values that a sequential matrix hands out, and the arrays that it is given.
#ifndef PETSCOPENCL_RESIDENCY_MAT_LOANS_H
#define PETSCOPENCL_RESIDENCY_MAT_LOANS_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Hooks those calls of a sequential matrix of a stock type. An MPI matrix passes them to its
// blocks.
PetscErrorCode MatWatchLoans(Mat A);

#endif
