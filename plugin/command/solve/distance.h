// Relative distances between stock vectors. PETSc's 2-norm squares the values as they are, which
// gives 0 below 1e-162 and infinity above 1e154, so these scale them first. All are collective.
#ifndef PETSCOPENCL_TOOL_DISTANCE_H
#define PETSCOPENCL_TOOL_DISTANCE_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Gives |v - reference| / |reference| in the 2-norm, or |v| if the reference is zero.
PetscErrorCode RelativeDistance(Vec v, Vec reference, PetscReal *distance);

// Gives |b - Ax| / |b| in the same way.
PetscErrorCode RelativeResidual(Mat A, Vec b, Vec x, PetscReal *residual);

#endif
