// A KSP projects every iterate, which would upload a null space's host vectors each time. So for a
// quiet stretch they give way to copies on the device. The program may write the originals' arrays
// between two stretches, whatever locks PETSc has put on them.
#ifndef PETSCOPENCL_TAKEOVER_NULL_SPACE_H
#define PETSCOPENCL_TAKEOVER_NULL_SPACE_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

typedef struct {
  MatNullSpace space;
  Vec *originals;
} Replacement;

// All zeros is nothing replaced.
typedef struct {
  Replacement of[2];
} NullSpaceCopies;

// Collective. Replaces the stock vectors of the matrix's two null spaces. It needs a quiet stretch.
PetscErrorCode NullSpaceCopiesBegin(Mat A, NullSpaceCopies *copies);

// Puts the originals back, before the stretch ends.
void NullSpaceCopiesEnd(NullSpaceCopies *copies);

#endif
