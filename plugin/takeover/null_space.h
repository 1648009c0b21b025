#ifndef PETSCOPENCL_INTERPOSE_NULL_SPACE_H
#define PETSCOPENCL_INTERPOSE_NULL_SPACE_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Collective. Between a true and a false, the host vectors of the matrix's null spaces give way to
// copies on the device. The pairs may nest.
PetscErrorCode MatShowNullSpacesOnDevice(Mat A, bool begins);

#endif
