// A KSP makes its work vectors in the image of x and b. Twins stand in for those two while it sets
// up and solves, so that the work vectors live where they should.
#ifndef PETSCOPENCL_INTERPOSE_TWINS_H
#define PETSCOPENCL_INTERPOSE_TWINS_H

#include "plugin/petsc/compat.h"

#include <petsc/private/kspimpl.h>

typedef enum { TWINS_NONE, TWINS_ON_DEVICE, TWINS_ON_HOST } TwinPlace;

typedef struct {
  Vec twin;     // kept from solve to solve
  Vec original; // while the twin stands in for it, else NULL
  PetscObjectState state_when_equal;
} Twin;

typedef struct {
  Twin solution, rhs;
} Twins;

// Puts twins in the KSP for those of its vectors that are not in that place already.
PetscErrorCode TwinsEnter(Twins *twins, KSP ksp, TwinPlace place);
void TwinsLeave(Twins *twins, KSP ksp);

// For a while, in between.
void TwinsShowOriginals(const Twins *twins, KSP ksp, bool originals);

PetscErrorCode TwinCopyIn(Twin *twin, bool is_zero);
PetscErrorCode TwinCopyOut(Twin *twin);
PetscErrorCode TwinsDestroy(Twins *twins);

#endif
