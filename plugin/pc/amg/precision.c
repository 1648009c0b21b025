// Whether the cycle may take the hierarchy in single precision.
//
// The Galerkin products always use the full values, and vectors and sums stay in PETSc's precision.
// So the cycle remains one fixed Hermitian operator, and limits no Krylov method's accuracy.
// Rounding adds noise of 10^-7 to a coarse correction, whose energy is 10^-14 of the diagonal's.
// That harms only a mode with as little energy of its own.
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/vec/vec.h"

const char *const amg_precision_names[] = {"auto", "full", "single"};

// A coarse diagonal entry is the energy of a mode, relative to the finest diagonal.
static const PetscReal least_energy = (PetscReal)1e-10;

// The bound on the finest diagonal and on its inverse. It leaves room in single precision for
// entries that are 10^8 times larger or smaller. Those of the coarse levels are near 1 whatever the
// scale.
static const PetscReal widest_range = (PetscReal)1e30;

static PetscErrorCode FitsSinglePrecision(const Level *finest, bool *fits) {
  PetscReal largest, largest_inverse;
  SCRATCH_VEC(diagonal);
  PetscFunctionBegin;
  PetscCall(VecNorm(finest->inverse_diagonal, NORM_INFINITY, &largest_inverse));
  PetscCall(VecCreateOnDevice(finest->A->rmap, &diagonal));
  PetscCall(VecCopy(finest->inverse_diagonal, diagonal));
  PetscCall(VecReciprocal(diagonal));
  PetscCall(VecNorm(diagonal, NORM_INFINITY, &largest));
  *fits = largest < widest_range && largest_inverse < widest_range;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *ReasonToDistrust(const Hierarchy *self, bool is_hermitian) {
  if (!is_hermitian) return "the matrix is not Hermitian";
  for (PetscInt i = 1; i < self->count; i++)
    if (self->levels[i].least_diagonal < least_energy) return "a coarse level is nearly singular";
  return NULL;
}

PetscErrorCode HierarchyChoosePrecision(Hierarchy *self, HierarchyRules rules) {
  bool fits = false;
  PetscFunctionBegin;
  self->is_rounded = false;
  self->why_not_rounded = NULL;
  if (rules.precision == PRECISION_FULL || !PetscDefined(USE_REAL_DOUBLE) || self->count == 1)
    PetscFunctionReturn(PETSC_SUCCESS);
  if (rules.precision == PRECISION_AUTO)
    self->why_not_rounded = ReasonToDistrust(self, rules.is_hermitian);
  if (self->why_not_rounded) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FitsSinglePrecision(self->levels, &fits));
  if (!fits) self->why_not_rounded = "the diagonal is out of single precision's range";
  for (PetscInt i = 0; fits && i + 1 < self->count; i++)
    PetscCall(CoarseningRound(self->levels[i].coarsening));
  self->is_rounded = fits;
  PetscFunctionReturn(PETSC_SUCCESS);
}
