// The stock preconditioners that we wrap. Each function follows the stock creator, and changes
// nothing for a matrix or vectors that stay on the host. None is collective.
#ifndef PETSCOPENCL_PC_WRAPPERS_H
#define PETSCOPENCL_PC_WRAPPERS_H

#include "plugin/petsc/symbols.h"

// PCBJACOBI, whose blocks then get vectors on the device.
PetscErrorCode InterposeBlockJacobi(PetscObject object);

// PCFIELDSPLIT, whose fields then follow their matrix to the device.
PetscErrorCode InterposeFieldSplit(PetscObject object);

// PCMG and the types that are built on it, whose levels then follow the finest to the device.
PetscErrorCode InterposeMultigrid(PetscObject object);

// PCPBJACOBI and PCVPBJACOBI, whose blocks the device then inverts and applies.
PetscErrorCode InterposePointBlocks(PetscObject object);

// Puts `ours` in the place of an operation that the PC has, and keeps that one in `stock`. An
// operation of the plugin's is ours already, or leads to it.
#define PC_WRAP(pc, stock, operation, ours)                                                        \
  do {                                                                                             \
    if (!(pc)->ops->operation || IsInPlugin((void *)(pc)->ops->operation)) break;                  \
    (stock)->operation = (pc)->ops->operation;                                                     \
    (pc)->ops->operation = (ours);                                                                 \
  } while (0)

#endif
