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

// Destroys what `strip` held, takes references to both layouts, and numbers the columns, for which
// `count`, `indices` and `unit` go to NumberingCreate(). The caller then fills in the matrix, or
// joins it from two blocks. Not collective.
PetscErrorCode StripCreate(PetscLayout rows, PetscLayout columns, PetscInt count,
                           const PetscInt indices[], PetscInt unit, Strip *strip);

// Releases the strip's own matrix, its numbering and its layouts. It accepts all zeros. Not
// collective.
PetscErrorCode StripDestroy(Strip *strip);

// Gives the strip the pattern of a rank's two blocks. `ghosts` are the global columns of the
// off-diagonal block, all of which the strip must number. Without a halo, the strip borrows the
// diagonal block instead. Not collective.
PetscErrorCode StripJoinPattern(Strip *strip, DistributedRows rows, const PetscInt ghosts[]);

// Copies the values of the two blocks into the strip, whose pattern was joined from them. Without a
// halo, the strip borrows the diagonal block instead. Not collective.
PetscErrorCode StripJoinValues(Strip *strip, DistributedRows rows);

// Releases the strip's own values and caches, and keeps its pattern. Not collective.
void StripDropValues(Strip *strip);

#endif
