// The product of a distributed matrix and several vectors. Their halos travel in one exchange,
// while the diagonal block multiplies.
#ifndef OCL_MPI_MULTIPLY_COLUMNS_H
#define OCL_MPI_MULTIPLY_COLUMNS_H

#include "kernels/runtime/parcel.h"
#include "mpi/multiply.h"

// The vectors of one call. The limit bounds the halo's buffers, and the device memory for columns
// that are only passing through.
enum { MOST_COLUMNS_AT_ONCE = 32 };

// What the products with one pattern keep, so that a repeated one allocates nothing. All zeros is
// an empty one, and it must be emptied when the pattern or the halo changes.
typedef struct {
  bool is_surveyed, has_long_rows; // in the diagonal block
  size_t width;                    // the columns that the parcels have room for
  ocl_parcel out, in;              // each entry's columns lie side by side
} ColumnsWorkspace;

// Frees what the workspace holds, and leaves it all zeros. Not collective.
void ColumnsWorkspaceEmpty(ColumnsWorkspace *workspace);

// Computes z[j] = A x[j] for `count` pairs of vectors, from 2 to MOST_COLUMNS_AT_ONCE. A single
// pair is for DistributedMultiply(). Collective if the rows have a halo.
PetscErrorCode DistributedMultiplyColumns(DistributedRows rows, ColumnsWorkspace *workspace,
                                          size_t count, const ocl_vector x[], const ocl_vector z[]);

#endif
