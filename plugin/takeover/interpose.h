// The stock registrations that we replace.
#ifndef PETSCOPENCL_INTERPOSE_H
#define PETSCOPENCL_INTERPOSE_H

#include "plugin/petsc/compat.h"

PetscErrorCode InterposeAll(void);

// What follows the stock creator. Each changes nothing for objects that stay on the host.
typedef PetscErrorCode AfterCreation(PetscObject object);

AfterCreation InterposeKSP, InterposeScatter, InterposeHypre;
AfterCreation InterposeBlockJacobi, InterposeFieldSplit, InterposeILU, InterposePointBlocks;
AfterCreation InterposeJacobi, InterposeMultigrid;

// While a multigrid preconditioner on the device sets up or cycles.
extern bool is_within_hierarchy;

#endif
