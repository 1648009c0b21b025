// Products of a sparse Mat with a Vec.
#ifndef PETSCOPENCL_MAT_MULTIPLY_MULTIPLY_H
#define PETSCOPENCL_MAT_MULTIPLY_MULTIPLY_H

#include "mpi/multiply.h"

#include <petscmat.h>

// Collective. z = form(A) x + addend on the device, for any matrix that has these rows. `addend`
// may be NULL.
PetscErrorCode MatMultiplyRows(Mat A, DistributedRows rows, ProductForm form, Vec x, Vec addend,
                               Vec z);

// Counts products of a matrix of our name with host vectors. After several, it warns of the option
// that is missing.
PetscErrorCode MatNoteHostVectors(Mat A, PetscInt products);

#endif
