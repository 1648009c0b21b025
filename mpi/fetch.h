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

// Fetches the patterns of the rows of B that `wanted` has as ghosts, and gives the stack its
// pattern. `fetch` must start as all zeros, and the caller must destroy it after a failure too.
// Collective.
PetscErrorCode FetchCreate(const Numbering *wanted, const Strip *b, Fetch *fetch);

// Fills the stack with the current values of B, this rank's and the fetched ones. Collective.
PetscErrorCode FetchValues(Fetch *fetch, const Strip *b);

// Releases the stack and its scatter. It accepts all zeros. Not collective.
PetscErrorCode FetchDestroy(Fetch *fetch);

#endif
