// A KSP makes its work vectors in the image of x and b. Twins stand in for those two, or for the
// parts of a nest, so that the work vectors live where they should. A twin on the device shares the
// array of its stock original.
//
// Whether a Vec gets a twin depends on its type alone, so the ranks agree on it.
#ifndef PETSCOPENCL_TAKEOVER_TWINS_H
#define PETSCOPENCL_TAKEOVER_TWINS_H

#include "plugin/petsc/solver_internals.h"

typedef enum { TWINS_NONE, TWINS_ON_DEVICE, TWINS_ON_HOST } TwinPlace;

typedef struct {
  Vec twin;               // kept from solve to solve
  Vec original;           // while the twin stands in for it, else NULL
  Vec *slot;              // where it does so, in the KSP or in a nest
  PetscObjectState state; // of the original, when that was last shown
} Twin;

typedef struct {
  PetscInt count;
  Twin *of;
} TwinList;

// All zeros is none.
typedef struct {
  TwinList solution, rhs;
} Twins;

// Collective. Puts twins in the KSP for those of its vectors that are not in that place already.
// Twins on the host have no values, and are only good as models.
PetscErrorCode TwinsEnter(Twins *twins, KSP ksp, TwinPlace place);

// Gives the KSP its own vectors back. It may follow a TwinsEnter() that has failed.
PetscErrorCode TwinsLeave(Twins *twins);

// In between, these put the originals back for one of the program's callbacks, and then the twins
// again, which learn whether the callback has changed x.
void TwinsShowOriginals(Twins *twins);
PetscErrorCode TwinsHideOriginals(Twins *twins);

// Tells the original of x that its values have changed, which PETSc's cached norms need to know.
PetscErrorCode TwinsNoteNewSolution(const Twins *twins);

// Destroys the twins, which must not be in a KSP.
PetscErrorCode TwinsDestroy(Twins *twins);

#endif
