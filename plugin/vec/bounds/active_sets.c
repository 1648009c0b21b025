// The active sets of TAO's projected methods and of SNES's reduced-space method.
#include "plugin/petsc/snes_bounds.h"
#include "plugin/vec/bounds/bounds.h"
#include "plugin/vec/bounds/formula.h"

#include <petsctao.h>

#if !defined(PETSC_USE_COMPLEX)
#if COMPAT_EXPORTS_TAO_BOUNDS
// The entries of the result that are near no bound keep their values, and are not copied from x.
PetscErrorCode TaoBoundSolution_OpenCL(Vec x, Vec lower, Vec upper, PetscReal tolerance,
                                       PetscInt *changes, Vec result) {
  const Bounded on = {.x = x, .lower = lower, .upper = upper, .w = result, .tolerance = tolerance};
  double count;
  if (!ARE_ON_DEVICE(x, lower, upper, result))
    return TaoBoundSolution(x, lower, upper, tolerance, changes, result);
  PetscFunctionBegin;
  PetscCall(BoundedSum(OCL_IS_NEAR_A_BOUND, on, &count));
  PetscCall(BoundedEvaluate(OCL_SNAPPED, on, result));
  *changes = (PetscInt)count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// TAO has NULL in the place of a set that is empty on all ranks.
static PetscErrorCode RenewSet(ocl_bounds_formula formula, Bounded on, IS *set) {
  PetscInt total;
  PetscFunctionBegin;
  PetscCall(ISDestroy(set));
  PetscCall(BoundedSelect(formula, on, set));
  PetscCall(ISGetSize(*set, &total));
  if (total == 0) PetscCall(ISDestroy(set));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Bertsekas's rule: the tolerance is at most the distance that a projected step moves x.
static PetscErrorCode NarrowTolerance(Bounded on, Vec step, PetscReal step_length, Vec work,
                                      PetscReal *tolerance) {
  const Bounded trial = {.x = work, .lower = on.lower, .upper = on.upper, .w = work};
  PetscReal distance;
  PetscFunctionBegin;
  PetscCall(VecCopy(on.x, work));
  PetscCall(VecAXPBY(work, step_length, 1, step));
  PetscCall(BoundedEvaluate(OCL_SNAPPED, trial, work));
  PetscCall(VecAXPBY(work, 1, -1, on.x));
  PetscCall(VecNorm(work, NORM_2, &distance));
  *tolerance = PetscMin(*tolerance, distance);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoEstimateActiveBounds_OpenCL(Vec x, Vec lower, Vec upper, Vec g, Vec step,
                                              Vec work, PetscReal step_length, PetscReal *tolerance,
                                              IS *at_lower, IS *at_upper, IS *fixed, IS *active,
                                              IS *inactive) {
  Bounded on = {.x = x, .lower = lower, .upper = upper, .g = g};
  if (!ARE_ON_DEVICE(x, lower, upper, g, step, work))
    return TaoEstimateActiveBounds(x, lower, upper, g, step, work, step_length, tolerance, at_lower,
                                   at_upper, fixed, active, inactive);
  PetscFunctionBegin;
  PetscCall(NarrowTolerance(on, step, step_length, work, tolerance));
  on.tolerance = *tolerance;
  PetscCall(RenewSet(OCL_IS_HELD_BELOW, on, at_lower));
  PetscCall(RenewSet(OCL_IS_HELD_ABOVE, on, at_upper));
  PetscCall(RenewSet(OCL_IS_FIXED, on, fixed));
  PetscCall(RenewSet(OCL_IS_HELD, on, active));
  PetscCall(RenewSet(OCL_IS_NOT_HELD, on, inactive));
  PetscFunctionReturn(PETSC_SUCCESS);
}
#endif

static Bounded InequalityOf(SNES snes, Vec x, Vec f, Vec y) {
  const SNESBounds bounds = SNESBoundsOf(snes);
  return (Bounded){.x = x,
                   .lower = bounds.lower,
                   .upper = bounds.upper,
                   .g = f,
                   .w = y,
                   .tolerance = bounds.tolerance};
}

PetscErrorCode SNESVIProjectOntoBounds_OpenCL(SNES snes, Vec x) {
  const Bounded on = InequalityOf(snes, x, NULL, NULL);
  if (!ARE_ON_DEVICE(x, on.lower, on.upper)) return SNESVIProjectOntoBounds(snes, x);
  return BoundedEvaluate(OCL_CLAMPED, on, x);
}

PetscErrorCode SNESVIGetActiveSetIS_OpenCL(SNES snes, Vec x, Vec f, IS *active) {
  const Bounded on = InequalityOf(snes, x, f, NULL);
  if (!ARE_ON_DEVICE(x, on.lower, on.upper, f)) return SNESVIGetActiveSetIS(snes, x, f, active);
  return BoundedSelect(OCL_IS_ACTIVE, on, active);
}

PetscErrorCode SNESVIComputeInactiveSetFnorm_OpenCL(SNES snes, Vec f, Vec x, PetscReal *norm) {
  const Bounded on = InequalityOf(snes, x, f, f);
  double squares;
  if (!ARE_ON_DEVICE(x, on.lower, on.upper, f))
    return SNESVIComputeInactiveSetFnorm(snes, f, x, norm);
  PetscFunctionBegin;
  PetscCall(BoundedSum(OCL_INACTIVE_PRODUCT, on, &squares));
  *norm = PetscSqrtReal((PetscReal)squares);
  PetscFunctionReturn(PETSC_SUCCESS);
}

#if COMPAT_HAS_INACTIVE_DOT
PetscErrorCode SNESVIComputeInactiveSetFtY_OpenCL(SNES snes, Vec f, Vec x, Vec y,
                                                  PetscScalar *dot) {
  const Bounded on = InequalityOf(snes, x, f, y);
  double sum;
  if (!ARE_ON_DEVICE(x, on.lower, on.upper, f, y))
    return SNESVIComputeInactiveSetFtY(snes, f, x, y, dot);
  PetscFunctionBegin;
  PetscCall(BoundedSum(OCL_INACTIVE_PRODUCT, on, &sum));
  *dot = (PetscScalar)sum;
  PetscFunctionReturn(PETSC_SUCCESS);
}
#endif
#endif
