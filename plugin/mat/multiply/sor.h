#ifndef PETSCOPENCL_MAT_MULTIPLY_SOR_H
#define PETSCOPENCL_MAT_MULTIPLY_SOR_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Makes MatSOR() take rows together as those inodes, for a sequential matrix whose pattern stock
// has not seen. The matrix takes the list over.
PetscErrorCode MatTakeInodesForSOR(Mat A, PetscInt count, PetscInt *sizes[]);

// Whether stock raises an error for such a sweep of an AIJ or BAIJ matrix, which is left to it.
bool MatRefusesSOR(Mat A, PetscReal omega, MatSORType type, PetscReal shift);

#endif
