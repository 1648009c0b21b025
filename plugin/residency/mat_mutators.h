// The stock functions that write a matrix's arrays, and raise no state that tells what they wrote.
//
// The list comes from reading src/mat/impls/{aij,baij,dense} and every MAT_REUSE_MATRIX path of
// PETSc 3.18 and 3.26. The test of mutators runs them all under -opencl_check, and so fails if a
// release adds one that it covers.
#ifndef PETSCOPENCL_RESIDENCY_MAT_MUTATORS_H
#define PETSCOPENCL_RESIDENCY_MAT_MUTATORS_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Hooks those functions of a matrix of a stock type.
PetscErrorCode MatWatchMutators(Mat A);

#endif
