// Trials on the host, of whether a twin acts on a random vector as its original does.
#ifndef PETSCOPENCL_VEC_NOISE_H
#define PETSCOPENCL_VEC_NOISE_H

#include "plugin/petsc/compat.h"

#include <petscvec.h>

// Creates a standard Vec whose entries look random, are never zero, and depend on their global
// index alone. The caller destroys it. Collective.
PetscErrorCode VecCreateNoiseOnHost(PetscLayout layout, Vec *noise);

// Whether this rank's parts of two standard Vecs are finite, and agree to that fraction of the
// largest entry. Each rank compares its own, as their blocks may differ widely in scale.
bool VecsAgreeHere(Vec found, Vec expected, PetscReal tolerance);

#endif
