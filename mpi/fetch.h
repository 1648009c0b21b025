// For A B, a rank needs the rows of B that the ghosts of A stand for. They are stacked around its
// own rows, in the order of A's columns.
#ifndef OCL_MPI_FETCH_H
#define OCL_MPI_FETCH_H

#include "mpi/scatter.h"
#include "mpi/strip.h"

// All zeros is none.
typedef struct {
  ocl_csr stack;
  Numbering columns;
  size_t first_own_entry;
  Scatter *values;
} Fetch;

// Both are collective. The first gives the stack its pattern.
PetscErrorCode FetchCreate(const Numbering *wanted, const Strip *b, Fetch *fetch);
PetscErrorCode FetchValues(Fetch *fetch, const Strip *b);
PetscErrorCode FetchDestroy(Fetch *fetch);

#endif
