// Whether a solve is worth gathering. That follows from types, sizes and counts of iterations, and
// never from a clock, so the same job always rounds in the same way.
#ifndef PETSCOPENCL_GATHER_CHOICE_H
#define PETSCOPENCL_GATHER_CHOICE_H

#include "plugin/petsc/solver_internals.h"
#include "plugin/residency/gathering.h"

// Collective, at the start of each of the KSP's solves. Gives NULL if it should stay on the host.
PetscErrorCode KSPChooseGathering(KSP ksp, Gathering **gathering);

// Collective. The same for a long run of products with a matrix, as in an eigensolver.
PetscErrorCode MatChooseGathering(Mat A, Gathering **gathering);

#endif
