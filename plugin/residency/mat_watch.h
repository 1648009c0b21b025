// The hooks through which the store learns what PETSc's object states do not show.
#ifndef PETSCOPENCL_RESIDENCY_MAT_WATCH_H
#define PETSCOPENCL_RESIDENCY_MAT_WATCH_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Gives a matrix the hooks, if it is of a stock AIJ, BAIJ or dense type. Every such matrix gets
// them when it is created: it may hand out a pointer long before it reaches the device, be made on
// an array of ours, or be the source of a result that is on the device. A second call does no harm.
PetscErrorCode MatWatch(Mat A);

#endif
