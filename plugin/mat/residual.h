// The true residual, by which the plugin judges the solvers that it has built.
#ifndef PETSCOPENCL_MAT_RESIDUAL_H
#define PETSCOPENCL_MAT_RESIDUAL_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Collective. Computes |b - A x| / |b| in the 2-norm, on the device. The result is PETSC_MAX_REAL
// if the residual is not finite, and otherwise 0 if b is zero.
PetscErrorCode MatRelativeResidual(Mat A, Vec b, Vec x, PetscReal *relative);

#endif
