// An AIJ copy of an SBAIJ matrix, with both triangles. Multiplying by one triangle would add into
// other rows, which the device cannot do in a fixed order.
//
// No hook watches an SBAIJ matrix. So each request multiplies it by a fixed random vector on the
// host, and a product that differs in any bit from the last one shows a change.
#ifndef PETSCOPENCL_MAT_SYMMETRIC_TWIN_H
#define PETSCOPENCL_MAT_SYMMETRIC_TWIN_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Whether a matrix of any type is SBAIJ, and assembled.
PetscErrorCode MatIsSymmetricStorage(Mat A, bool *is_one);

// Collective. The current twin of such a matrix, which stays the matrix's. It has a stock type, and
// is placed as any other matrix is. It is NULL on all ranks if it does not multiply as A does, or
// if it is outdated and `may_build` is false.
PetscErrorCode MatGetSymmetricTwin(Mat A, bool may_build, Mat *expanded);

#endif
