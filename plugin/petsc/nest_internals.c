#include "plugin/petsc/nest_internals.h"

#include <petsc/private/vecimpl.h>
#include <string.h>

bool VecIsNest(Vec v) {
  return v && ((PetscObject)v)->type_name && !strcmp(((PetscObject)v)->type_name, VECNEST);
}

VecParts VecPartsAt(Vec *v) {
  return VecIsNest(*v) ? *(const VecParts *)(*v)->data : (VecParts){.count = *v ? 1 : 0, .vecs = v};
}
