// When the fields come from the block size, stock's additive fieldsplit gathers them by a loop on
// the host. For vectors on the device we apply it by scatters, as stock does for any other fields.
#ifndef PETSCOPENCL_PC_ADDITIVE_SPLIT_H
#define PETSCOPENCL_PC_ADDITIVE_SPLIT_H

#include "plugin/petsc/compat.h"

#include <petscpc.h>

// Collective. Applies an additive PCFIELDSPLIT that is set up, or its transpose.
PetscErrorCode PCFieldSplitApplyByScatters(PC pc, bool transposes, Vec x, Vec y);

#endif
