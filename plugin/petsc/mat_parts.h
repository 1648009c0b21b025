// How PETSc lays out AIJ, BAIJ and dense matrices on the host.
//
// Checked against src/mat/impls/{aij,baij,dense} of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_MAT_PARTS_H
#define PETSCOPENCL_PETSC_MAT_PARTS_H

#include "plugin/petsc/compat.h"

#include <petsc/private/matimpl.h>

typedef enum { MAT_FORMAT_AIJ, MAT_FORMAT_BAIJ, MAT_FORMAT_DENSE } MatFormat;

// Whether the matrix is of stock's own AIJ or BAIJ type, and of no subclass.
bool MatIsPlainSparse(Mat A);

// The format of a matrix that has one of the three, or is a subclass of one.
MatFormat MatFormatOf(Mat A);

// Whether such a matrix is of the MPI type, which it may be on one rank too.
bool MatIsMPI(Mat A);

// The sequential matrices that hold a rank's rows. A sequential matrix is its own diagonal block.
// It has no off-diagonal one, and neither has a dense matrix. Before preallocation, the blocks of
// an MPI matrix are NULL.
typedef struct {
  Mat diagonal, off_diagonal;
} MatBlocks;

// Gives the blocks, which stay the matrix's. Not collective.
PetscErrorCode MatGetBlocks(Mat A, MatBlocks *blocks);

// The global column of each column of the off-diagonal block. The caller frees the list.
PetscErrorCode MatCreateGhostList(Mat A, PetscInt *ghosts[]);

// Stays the same for as long as a matrix keeps its ghosts, and changes on all its ranks together.
// The nonzero state alone does not do: it can repeat, or fall, when PETSc preallocates again or
// swaps a matrix's insides. But then it also makes a new off-diagonal block.
typedef struct {
  PetscObjectId id;
  PetscObjectState nonzero_state;
} MatStructureKey;

// The key of a matrix that has those blocks. Not collective.
MatStructureKey MatStructureKeyOf(Mat A, MatBlocks blocks);

// Whether the two keys name the same structure.
static inline bool MatStructureKeysMatch(MatStructureKey a, MatStructureKey b) {
  return a.id == b.id && a.nonzero_state == b.nonzero_state;
}

// Whether a sequential AIJ or BAIJ matrix may be on arrays that it was given. PETSc counts no
// allocation for those, and for a few results of its own.
PetscErrorCode MatMayWrapArrays(Mat block, bool *may_wrap);

// Whether the matrix is the one through which a MATHYPRE assembles COO entries, and whose insides
// that type then rearranges. Only newer versions give it the name that tells.
bool MatServesHypre(Mat A);

// Whether stock's MatSetPreallocationCOO() has left coordinates with the matrix. Only newer
// versions keep them where that can be seen.
PetscErrorCode MatHasStockCoordinates(Mat A, bool *has_them);

// The sizes of a sequential AIJ matrix's inodes, which the caller frees. The count is 0 if stock
// uses none. The blocks of a BAIJ matrix count as its inodes. `sizes` may be NULL.
PetscErrorCode MatCreateInodeSizes(Mat A, PetscInt *count, PetscInt *sizes[]);

#endif
