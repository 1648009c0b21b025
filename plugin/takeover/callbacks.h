// A program's own monitors and convergence test may use x and b directly, ghosts and all. So while
// twins stand in, those callbacks are called with the originals, brought up to date.
#ifndef PETSCOPENCL_INTERPOSE_CALLBACKS_H
#define PETSCOPENCL_INTERPOSE_CALLBACKS_H

#include "plugin/takeover/twins.h"

typedef struct {
  Twins *twins;
  // The KSP's own, while ours are in their place.
  PetscInt monitor_count;
  PetscErrorCode (*first_monitor)(KSP, PetscInt, PetscReal, void *);
  void *first_context;
  PetscErrorCode (*converged)(KSP, PetscInt, PetscReal, KSPConvergedReason *, void *);
  void *converged_context;
} Callbacks;

void CallbacksDivert(Callbacks *callbacks, KSP ksp, Twins *twins);
void CallbacksRestore(Callbacks *callbacks, KSP ksp);

#endif
