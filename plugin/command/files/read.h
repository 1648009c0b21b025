// Reads matrices and vectors from files. The first rank alone opens the file, and every rank
// keeps only its own rows. A bad file is an error on every rank.
#ifndef PETSCOPENCL_TOOL_READ_H
#define PETSCOPENCL_TOOL_READ_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Reads a file into a new stock AIJ matrix, which the caller must destroy. Collective on `comm`.
PetscErrorCode MatrixRead(MPI_Comm comm, const char path[], Mat *A);

// Reads a matrix as MatrixRead() does, but it must be square. It gains a zero wherever its diagonal
// has no entry, since PETSc's factors stop at a gap there. `entries` counts the entries of all
// ranks without those zeros. `b` is the right-hand side that an AmgX file appends, which the
// caller must destroy, or NULL. Collective on `comm`.
PetscErrorCode OperatorRead(MPI_Comm comm, const char path[], Mat *A, Vec *b, PetscInt64 *entries);

// Reads a file, which may hold a column or a row, into a vector that already has its size.
// Collective on the vector.
PetscErrorCode VectorRead(const char path[], Vec b);

#endif
