// When amgopencl aggregates again, and which method it then builds.
#ifndef PETSCOPENCL_AMG_SET_UP_H
#define PETSCOPENCL_AMG_SET_UP_H

#include "plugin/petsc/compat.h"

#include <petscpc.h>

// Collective. Builds the levels for the PC's matrix, or gives them new values, and installs the
// cycle. After a failure, the next call starts afresh.
PetscErrorCode PCSetUp_AMGOpenCL(PC pc);

#endif
