// A rank's rows as one matrix; see kernels/sparse/strip.h. A strip keeps its pattern, and has
// values only while they are needed.
#ifndef OCL_MPI_STRIP_H
#define OCL_MPI_STRIP_H

#include "mpi/multiply.h"
#include "mpi/numbering.h"

// All zeros is none.
typedef struct {
  PetscLayout row_layout, column_layout;
  Numbering columns;
  ocl_matrix own;
  ocl_matrix *matrix; // the strip's own, or a sequential matrix as it is
} Strip;

// Leaves the matrix to the caller. The last three arguments are those of NumberingCreate().
PetscErrorCode StripCreate(PetscLayout rows, PetscLayout columns, PetscInt count,
                           const PetscInt indices[], PetscInt unit, Strip *strip);
PetscErrorCode StripDestroy(Strip *strip);

// `ghosts` are the global columns of the off-diagonal block, and the strip holds them all.
PetscErrorCode StripJoinPattern(Strip *strip, DistributedRows rows, const PetscInt ghosts[]);
PetscErrorCode StripJoinValues(Strip *strip, DistributedRows rows);
void StripDropValues(Strip *strip);

#endif
