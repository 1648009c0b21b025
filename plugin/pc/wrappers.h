// The stock preconditioners that we wrap. Each function follows the stock creator, and changes
// nothing for a matrix or vectors that stay on the host.
#ifndef PETSCOPENCL_PC_WRAPPERS_H
#define PETSCOPENCL_PC_WRAPPERS_H

#include "plugin/petsc/symbols.h"

PetscErrorCode InterposeBlockJacobi(PetscObject object);
PetscErrorCode InterposeFieldSplit(PetscObject object);
PetscErrorCode InterposeMultigrid(PetscObject object);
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
