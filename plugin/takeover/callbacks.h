// A program's own monitors and convergence test may use x, b and the matrices directly, arrays and
// ghosts included. So a quiet solve breaks off for each call, and they find everything up to date.
#ifndef PETSCOPENCL_TAKEOVER_CALLBACKS_H
#define PETSCOPENCL_TAKEOVER_CALLBACKS_H

#include "plugin/petsc/solver_internals.h"

typedef struct {
  // How the solve breaks off, and how it goes on after a callback that has not failed.
  PetscErrorCode (*before)(void *context), (*after)(void *context);
  void *context;
  // Which of ours are put in place. All ranks have the same, whatever callbacks they were given.
  bool diverts_monitors, diverts_test;
  // The KSP's own callbacks, while ours are in their place.
  PetscInt monitor_count;
  PetscErrorCode (*first_monitor)(KSP, PetscInt, PetscReal, void *);
  void *first_context;
  PetscErrorCode (*converged)(KSP, PetscInt, PetscReal, KSPConvergedReason *, void *);
  void *converged_context;
} Callbacks;

// Collective. Puts ours in front of the KSP's monitors, and of a convergence test that is the
// program's. The caller has set the first three fields, and zeroed the others.
PetscErrorCode CallbacksDivert(Callbacks *callbacks, KSP ksp);

// Gives the KSP its own callbacks back, if they are diverted. Not collective.
void CallbacksRestore(const Callbacks *callbacks, KSP ksp);

#endif
