// The stock types that takeover wraps, beside those of plugin/pc/. Each function follows the stock
// creator, and changes nothing for objects that stay on the host.
#ifndef PETSCOPENCL_TAKEOVER_INTERPOSE_H
#define PETSCOPENCL_TAKEOVER_INTERPOSE_H

#include "plugin/petsc/compat.h"

PetscErrorCode InterposeKSP(PetscObject object);
PetscErrorCode InterposeScatter(PetscObject object);
PetscErrorCode InterposeHypre(PetscObject object);
PetscErrorCode InterposeICC(PetscObject object);
PetscErrorCode InterposeILU(PetscObject object);
PetscErrorCode InterposeJacobi(PetscObject object);

#endif
