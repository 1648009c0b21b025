// PCREDUNDANT factors the same matrix on every rank, and for a coarse grid with much fill that is
// most of a set-up. Where a leader's dense LU would be faster, stock's numeric phase is put off
// until something solves with the factor, which a gathered solve never does.
#ifndef PETSCOPENCL_GATHER_DEFERRED_LU_H
#define PETSCOPENCL_GATHER_DEFERRED_LU_H

#include "plugin/petsc/solver_internals.h"

// These follow the stock creators of PCREDUNDANT and PCLU.
PetscErrorCode InterposeRedundant(PetscObject object);
PetscErrorCode InterposeLU(PetscObject object);

// Whether the numeric phase of a PCLU that is set up is still to come.
PetscErrorCode PCLUIsDeferred(PC pc, bool *is_deferred);

#endif
