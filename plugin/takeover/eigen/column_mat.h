// A matrix that is a list of Vecs. LOBPCG takes a block of its basis as a dense matrix, only to
// duplicate it, precondition it, look at its columns and copy it back. This one can do just that.
// It has no array that could be outdated, so any other use is an error and never a wrong result.
#ifndef PETSCOPENCL_EIGEN_COLUMN_MAT_H
#define PETSCOPENCL_EIGEN_COLUMN_MAT_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Collective. The matrix has the model's rows, and keeps references to the columns.
PetscErrorCode ColumnMatCreate(Vec model, PetscInt count, const Vec columns[], Mat *A);

// The columns of such a matrix, which stay its own. The list is NULL for any other matrix.
PetscErrorCode ColumnMatGetColumns(Mat A, PetscInt *count, const Vec *columns[]);

#endif
