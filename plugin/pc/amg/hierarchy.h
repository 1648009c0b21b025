// The levels of amgopencl, the finest first.
#ifndef PETSCOPENCL_AMG_HIERARCHY_H
#define PETSCOPENCL_AMG_HIERARCHY_H

#include "mpi/coarsening.h"
#include "plugin/mat/products/result.h"
#include "plugin/pc/amg/amg.h"

#include <petscksp.h>

enum { LARGEST_DENSE_SOLVE = 4096 };

typedef enum { SMOOTHER_CHEBYSHEV, SMOOTHER_ILU, SMOOTHER_GAUSS_SEIDEL } Smoother;

typedef enum { PRECISION_AUTO, PRECISION_FULL, PRECISION_SINGLE, PRECISIONS } Precision;
extern const char *const amg_precision_names[PRECISIONS];

typedef struct {
  PetscReal threshold;  // of the strength of connection
  PetscInt coarse_rows; // a level with no more is solved exactly
  PetscInt rows_a_rank; // coarse levels move to fewer ranks until each has this many
  PetscInt levels;      // at most
  Precision precision;
  // These follow from the matrix.
  bool is_hermitian;
  bool is_unsmoothed; // on every level, and not only where smoothing would fill the next too much
  Smoother smoother;
} HierarchyRules;

typedef struct {
  Mat A;
  Mat shell;                // if A lives on the device alone; see level_shell.h
  double entries;           // of all ranks
  PetscReal least_diagonal; // in magnitude, on a coarse level
  // A level that is solved exactly has neither of these.
  Vec inverse_diagonal;
  PetscReal largest_eigenvalue; // of D^-1 A
  // The prolongator from the next level, and the product P^H A P. P is a shell, which owns the
  // coarsening.
  Mat P;
  Coarsening *coarsening;
  MatSymbolicProduct galerkin;
} Level;

// The matrix that PCMG is given for a level.
static inline Mat LevelOperator(const Level *level) {
  return level->shell ? level->shell : level->A;
}

// The device's copy of a near null space, whose vectors PETSc keeps locked. All zeros is none.
typedef struct {
  PetscObjectId id;
  ocl_buffer modes;
} KeptModes;

// All zeros has no levels.
typedef struct {
  PetscInt count;
  Level levels[MOST_LEVELS];
  KeptModes kept;
  bool is_rounded;             // to single precision
  const char *why_not_rounded; // NULL, unless the rules would have allowed it
} Hierarchy;

// Collective. Builds the levels for A, which must run on the device, and takes a reference to it.
// The near null space may be NULL. With `is_new` false, the levels keep their aggregates and
// patterns: only A's values may have changed, and HierarchyForgetValues() must have been called.
PetscErrorCode HierarchySetUp(Hierarchy *self, Mat A, MatNullSpace near_null_space,
                              HierarchyRules rules, bool is_new);

// Collective. Releases what follows from the values, which makes room for a set-up's temporaries.
PetscErrorCode HierarchyForgetValues(Hierarchy *self);

// Collective. Whether the aggregates suit a matrix that is as before except for its values.
PetscErrorCode HierarchyStillFits(Hierarchy *self, Mat A, HierarchyRules rules, bool *fits);

// Destroys the levels, and leaves none.
PetscErrorCode HierarchyDestroy(Hierarchy *self);

// The parts of a set-up follow. All are collective.

// Tests on a random vector whether A is Hermitian.
PetscErrorCode MatSeemsHermitian(Mat A, bool *is_hermitian);

// Gives a level its inverse diagonal, and an estimate of the largest eigenvalue of D^-1 A. A coarse
// level may be Hermitian even if that is not known.
PetscErrorCode LevelPrepareJacobi(Level *level, bool is_known_hermitian);

// Gives the level after this one its matrix, with the pattern of P^H A P, and counts its entries. A
// sequential one may stay on the device alone.
PetscErrorCode CoarseMatrixCreate(Level *level, bool stays_on_device);

// Gives that matrix its values, once P has its own.
PetscErrorCode CoarseMatrixFill(Level *level);

// Rounds the prolongators to single precision, if the rules and the levels' values allow it.
PetscErrorCode HierarchyChoosePrecision(Hierarchy *self, HierarchyRules rules);

// Counts the modes of the near null space, which may be NULL.
PetscErrorCode CountModes(Mat A, MatNullSpace near_null_space, PetscInt *count);

// Copies those modes to a new buffer, which the caller releases. Given vectors are uploaded
// only if they are not the ones that are `kept`.
PetscErrorCode LoadModes(Mat A, MatNullSpace near_null_space, KeptModes *kept, ocl_buffer *loaded);

// Creates the rigid body modes from the nodes' coordinates, and the caller destroys them. It leaves
// `modes` alone unless the block size is the dimension, and that is at least 2.
PetscErrorCode CreateModesOfBody(Mat A, PetscInt dimension, PetscInt points,
                                 const PetscReal given[], MatNullSpace *modes);

// Creates the prolongator as a Mat. It takes over the coarsening, which is from PetscNew().
PetscErrorCode InterpolationCreate(Coarsening *coarsening, Mat *P);

// Creates P^H as a Mat, which holds a reference to P. PETSc's virtual Hermitian transpose would not
// do, as it has no transposed product with complex scalars.
PetscErrorCode RestrictionCreate(Mat P, Mat *R);

// Gives a PCMG as many levels as the hierarchy, with the solvers that they have unless options say
// otherwise.
PetscErrorCode CycleCreate(PC pc, const Hierarchy *hierarchy, Smoother smoother);

// Gives those levels their matrices and vectors, and their smoothers the eigenvalues.
PetscErrorCode CycleUpdate(PC pc, const Hierarchy *hierarchy);

// Calls LevelShellGuard() for each smoother. It must follow the reading of PCMG's options, which
// may have changed them.
PetscErrorCode CycleGuardLevels(PC pc);

// Makes the PC an exact solve for a matrix whose rows are all on one rank.
PetscErrorCode UseDenseInverse(PC pc);

#endif
