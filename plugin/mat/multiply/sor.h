// What gathered solves need to know of MatSOR(). Nothing here is collective.
#ifndef PETSCOPENCL_MAT_MULTIPLY_SOR_H
#define PETSCOPENCL_MAT_MULTIPLY_SOR_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Makes MatSOR() take rows together as those inodes, for a sequential matrix whose pattern stock
// has not seen. The matrix takes the list over.
PetscErrorCode MatTakeInodesForSOR(Mat A, PetscInt count, PetscInt *sizes[]);

// Whether such a sweep of an AIJ or BAIJ matrix is left to stock. For BAIJ, stock refuses all but
// plain sweeps. With blocks of one row, its backward sweep divides by the next row's diagonal,
// which the device does not imitate.
bool MatLeavesSORToStock(Mat A, PetscReal omega, MatSORType type, PetscReal shift);

#endif
