// Reads Matrix Market and PETSc binary files. The first rank alone opens the file, and every rank
// keeps only its own rows. A bad file is an error on every rank.
#ifndef PETSCOPENCL_TOOL_READ_H
#define PETSCOPENCL_TOOL_READ_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Into a new stock AIJ matrix.
PetscErrorCode MatrixRead(MPI_Comm comm, const char path[], Mat *A);

// The same for a matrix that must be square. It gains a zero where its diagonal has no entry, since
// PETSc's factors stop at a gap there. `entries` counts the others.
PetscErrorCode OperatorRead(MPI_Comm comm, const char path[], Mat *A, PetscInt64 *entries);

// Into a vector that has its size. The file may hold a column or a row.
PetscErrorCode VectorRead(const char path[], Vec b);

#endif
