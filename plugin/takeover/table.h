// The stock registrations that we replace.
#ifndef PETSCOPENCL_TAKEOVER_TABLE_H
#define PETSCOPENCL_TAKEOVER_TABLE_H

#include "plugin/petsc/compat.h"

// Puts a creator of ours in front of each, in PETSc's registries.
PetscErrorCode InterposeAll(void);

#endif
