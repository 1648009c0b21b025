// What solvers need of a VECNEST, whose own operations already work through those of its parts.
#ifndef PETSCOPENCL_VEC_NEST_H
#define PETSCOPENCL_VEC_NEST_H

#include "plugin/petsc/nest_internals.h"

// Whether the Vec, or each part of a nest, has the property.
bool VecEveryPart(Vec v, bool (*has_property)(Vec));

// Whether the Vec, or some part of a nest, has it.
bool VecSomePart(Vec v, bool (*has_property)(Vec));

// Copies the parts of a nest into a plain Vec of its size. Collective.
PetscErrorCode VecNestFlatten(Vec nest, Vec flat);

// Copies such a Vec back into the parts of the nest. Collective.
PetscErrorCode VecNestUnflatten(Vec flat, Vec nest);

// A nest finds a subvector by comparing index sets, which sorts them on the host in every product
// with a MATNEST. This makes it, and its duplicates, remember the outcome. Any other Vec, or NULL,
// is left alone.
void VecNestRememberComparisons(Vec v);

#endif
