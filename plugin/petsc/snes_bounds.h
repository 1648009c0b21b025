// The bounds of a variational inequality, which PETSc gives out only from version 3.23 on, and the
// tolerance within which a variable counts as at one, which it never does.
//
// Checked against include/petsc/private/snesimpl.h and src/snes/impls/vi/vi.c of PETSc 3.18
// to 3.26.
#ifndef PETSCOPENCL_PETSC_SNES_BOUNDS_H
#define PETSCOPENCL_PETSC_SNES_BOUNDS_H

#include "plugin/petsc/compat.h"

#include <petsc/private/snesimpl.h>

typedef struct {
  Vec lower, upper; // they stay the solver's
  PetscReal tolerance;
} SNESBounds;

static inline SNESBounds SNESBoundsOf(SNES snes) {
  return (SNESBounds){.lower = snes->xl, .upper = snes->xu, .tolerance = snes->vizerotolerance};
}

#endif
