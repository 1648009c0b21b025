// Operators that multiply through other matrices: a MATNEST, a virtual transpose and a Schur
// complement. Their blocks follow them to the device whatever their size, since one block on the
// host would make vectors cross the bus in every product.
#ifndef PETSCOPENCL_MAT_BLOCKS_H
#define PETSCOPENCL_MAT_BLOCKS_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

typedef PetscErrorCode BlockVisitor(Mat block, void *context);

// Calls `visit` on each matrix that an operator holds directly. A Schur complement's solver is not
// looked into. `is_leaf`, which may be NULL, tells whether A is of none of those kinds.
PetscErrorCode MatForEachChild(Mat A, BlockVisitor *visit, void *context, bool *is_leaf);

// Calls `visit` on the leaves at any depth, which may be A itself. NULL has none.
PetscErrorCode MatForEachBlock(Mat A, BlockVisitor *visit, void *context);

// Collective. Puts the blocks of an operator on the device, if takeover has kept them from it only
// because they are small.
PetscErrorCode MatBlocksFollowToDevice(Mat A);

typedef enum { NO_BLOCK_ON_DEVICE, SOME_BLOCKS_ON_DEVICE, ALL_BLOCKS_ON_DEVICE } BlocksOnDevice;

// Collective. Places the blocks of an operator, which need not be assembled, and tells where they
// are. They follow if the operator is large enough for the device, or if one of them is there.
PetscErrorCode MatPlaceBlocks(Mat A, BlocksOnDevice *placed);

#endif
