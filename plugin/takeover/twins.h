// A KSP makes its work vectors in the image of x and b. Twins stand in for those two, so that the
// work vectors live where they should. A twin on the device shares the array of its stock original.
//
// Whether a Vec gets a twin depends on its type alone, so the ranks agree on it.
#ifndef PETSCOPENCL_TAKEOVER_TWINS_H
#define PETSCOPENCL_TAKEOVER_TWINS_H

#include "plugin/petsc/solver_internals.h"

typedef enum { TWINS_NONE, TWINS_ON_DEVICE, TWINS_ON_HOST } TwinPlace;

typedef struct {
  Vec twin;     // kept from solve to solve
  Vec original; // while the twin stands in for it, else NULL
} Twin;

typedef struct {
  Twin solution, rhs;
} Twins;

// Puts twins in the KSP for those of its vectors that are not in that place already. Twins on the
// host have no values, and are only good as models.
PetscErrorCode TwinsEnter(Twins *twins, KSP ksp, TwinPlace place);

// Gives the KSP its own vectors back. It may follow a TwinsEnter() that has failed.
PetscErrorCode TwinsLeave(Twins *twins, KSP ksp);

// In between, puts the originals in the KSP, or the twins again.
void TwinsShowOriginals(const Twins *twins, KSP ksp, bool shows_originals);

// Tells the original of x that its values have changed, which PETSc's cached norms need to know.
PetscErrorCode TwinsNoteNewSolution(const Twins *twins);

PetscErrorCode TwinsDestroy(Twins *twins);

#endif
