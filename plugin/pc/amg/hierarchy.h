// The levels of amgopencl, the finest first.
#ifndef PETSCOPENCL_AMG_HIERARCHY_H
#define PETSCOPENCL_AMG_HIERARCHY_H

#include "mpi/coarsening.h"
#include "plugin/mat/product_plan.h"

#include <petscksp.h>

enum { MOST_LEVELS = 25, LARGEST_DENSE_SOLVE = 4096 };

typedef struct {
  PetscReal threshold;
  PetscInt coarse_rows, rows_a_rank, levels;
} HierarchyRules;

typedef struct {
  Mat A;
  PetscReal largest_eigenvalue; // of D^-1 A; 0 on a level that is solved exactly
  // From the next level. P is a shell, which owns the coarsening.
  Mat P;
  Coarsening *coarsening;
  MatProductPlan galerkin;
} Level;

// All zeros has no levels.
typedef struct {
  PetscInt count;
  Level levels[MOST_LEVELS];
} Hierarchy;

// Collective. A works on the device. The near null space may be NULL. With `is_new` false, the
// levels keep their aggregates and patterns, and A must be as before except for its values.
PetscErrorCode HierarchySetUp(Hierarchy *self, Mat A, MatNullSpace near_null_space,
                              HierarchyRules rules, bool is_new);
PetscErrorCode HierarchyDestroy(Hierarchy *self);

// The parts of a set-up. All are collective.
PetscErrorCode EstimateLargestEigenvalue(Mat A, PetscReal *largest);
PetscErrorCode LoadModes(Mat A, MatNullSpace near_null_space, ocl_buffer *loaded);
PetscErrorCode CountModes(Mat A, MatNullSpace near_null_space, PetscInt *count);
// Rigid body modes, unless a node has not one unknown for each dimension.
PetscErrorCode CreateModesOfBody(Mat A, PetscInt dimension, PetscInt points,
                                 const PetscReal given[], MatNullSpace *modes);
// Takes over the coarsening, which is from PetscNew().
PetscErrorCode InterpolationCreate(Coarsening *coarsening, Mat *P);
// P^H. PETSc's own has no transposed product with complex scalars.
PetscErrorCode RestrictionCreate(Mat P, Mat *R);

// The first gives a PCMG as many levels, with the solvers that they have unless options say
// otherwise. The second gives it their matrices.
PetscErrorCode CycleCreate(PC pc, const Hierarchy *hierarchy);
PetscErrorCode CycleUpdate(PC pc, const Hierarchy *hierarchy);
// The smoothers' preconditioner, for which the eigenvalue is estimated.
PetscErrorCode UsePlainJacobi(KSP ksp);

// For a matrix whose rows are all on one rank.
PetscErrorCode UseDenseInverse(PC pc);

#endif
