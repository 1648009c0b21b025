// Nests in a gathered stretch. The parts of a VECNEST and the blocks of a MATNEST are gathered one
// by one, and stock's own operations work through them. Only the way between a nest and a plain Vec
// is ours, since stock's leads through host arrays.
#ifndef PETSCOPENCL_GATHER_NEST_H
#define PETSCOPENCL_GATHER_NEST_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// All the functions here are collective, and take Vecs whose parts can all be gathered.

// Copies the parts of a nest into a plain Vec of its size, or back out of that.
PetscErrorCode GatheredNestFlatten(Vec nest, Vec flat);
PetscErrorCode GatheredNestUnflatten(Vec flat, Vec nest);

// Two work vectors that stay the matrix's: nests that fit the columns and the rows of a MATNEST.
PetscErrorCode MatNestGetWorkVecs(Mat A, Vec *right, Vec *left);

// Two plain work vectors for a nest's layout, which stay the owner's.
PetscErrorCode GatheredNestGetFlatVecs(PetscObject owner, Vec nest, Vec *first, Vec *second);

#endif
