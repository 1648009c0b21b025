// The functions with which TAO and SNES keep a solution within bounds. PETSc has no hook for them,
// so its own calls are redirected to the replacements below.
//
// Each takes the arguments of the PETSc function of its name, and is collective as that is. It
// works on the device if all its Vecs are ours, and otherwise calls stock's. They are for real
// scalars.
#ifndef PETSCOPENCL_VEC_BOUNDS_H
#define PETSCOPENCL_VEC_BOUNDS_H

#include "plugin/petsc/compat.h"

#include <petscsnes.h>

// Redirects PETSc's calls, where its scalars are real and its version is known. Not collective.
PetscErrorCode BoundsRegister(void);

// Those of projection.c, which every bounded solver of TAO uses.
PetscErrorCode VecMedian_OpenCL(Vec lower, Vec x, Vec upper, Vec median);
PetscErrorCode VecBoundGradientProjection_OpenCL(Vec g, Vec x, Vec lower, Vec upper, Vec projected);
PetscErrorCode VecFischer_OpenCL(Vec x, Vec g, Vec lower, Vec upper, Vec residual);
PetscErrorCode VecWhichLessThan_OpenCL(Vec smaller, Vec larger, IS *set);
PetscErrorCode VecWhichGreaterThan_OpenCL(Vec larger, Vec smaller, IS *set);
PetscErrorCode VecWhichBetweenOrEqual_OpenCL(Vec lower, Vec x, Vec upper, IS *set);
PetscErrorCode VecWhichInactive_OpenCL(Vec lower, Vec x, Vec g, Vec upper, PetscBool is_strong,
                                       IS *set);
PetscErrorCode VecStepBoundInfo_OpenCL(Vec x, Vec direction, Vec lower, Vec upper,
                                       PetscReal *nearest, PetscReal *wolfe, PetscReal *farthest);

// Those of selected.c, for the entries that an index set names.
PetscErrorCode VecISSet_OpenCL(Vec whole, IS set, PetscScalar a);
PetscErrorCode VecISAXPY_OpenCL(Vec whole, IS set, PetscScalar a, Vec part);
PetscErrorCode VecISCopy_OpenCL(Vec whole, IS set, ScatterMode mode, Vec part);

// Those of active_sets.c, for TAO's Newton, quasi-Newton and conjugate gradient methods.
PetscErrorCode TaoBoundSolution_OpenCL(Vec x, Vec lower, Vec upper, PetscReal tolerance,
                                       PetscInt *changes, Vec result);
PetscErrorCode TaoEstimateActiveBounds_OpenCL(Vec x, Vec lower, Vec upper, Vec g, Vec step,
                                              Vec work, PetscReal step_length, PetscReal *tolerance,
                                              IS *at_lower, IS *at_upper, IS *fixed, IS *active,
                                              IS *inactive);

// Those of active_sets.c, for variational inequalities with the residual f.
PetscErrorCode SNESVIProjectOntoBounds_OpenCL(SNES snes, Vec x);
PetscErrorCode SNESVIGetActiveSetIS_OpenCL(SNES snes, Vec x, Vec f, IS *active);
PetscErrorCode SNESVIComputeInactiveSetFnorm_OpenCL(SNES snes, Vec f, Vec x, PetscReal *norm);
PetscErrorCode SNESVIComputeInactiveSetFtY_OpenCL(SNES snes, Vec f, Vec x, Vec y, PetscScalar *dot);

#endif
