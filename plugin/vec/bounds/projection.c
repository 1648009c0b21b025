// Projections onto bounds, the entries that lie within them, and the steps that reach them.
#include "kernels/vector/extremum.h"
#include "plugin/vec/bounds/bounds.h"
#include "plugin/vec/bounds/formula.h"
#include "plugin/vec/vec.h"

#include <petsctao.h>

#if !defined(PETSC_USE_COMPLEX)
// Where two of the three are one Vec, stock copies that, which differs from the formula for a NaN.
PetscErrorCode VecMedian_OpenCL(Vec lower, Vec x, Vec upper, Vec median) {
  if (!ARE_ON_DEVICE(x, lower, upper, median) || x == lower || x == upper || lower == upper)
    return VecMedian(lower, x, upper, median);
  return BoundedEvaluate(OCL_MEDIAN, (Bounded){.x = x, .lower = lower, .upper = upper}, median);
}

PetscErrorCode VecBoundGradientProjection_OpenCL(Vec g, Vec x, Vec lower, Vec upper,
                                                 Vec projected) {
  if (!ARE_ON_DEVICE(x, g, lower, upper, projected))
    return VecBoundGradientProjection(g, x, lower, upper, projected);
  return BoundedEvaluate(OCL_PROJECTED_GRADIENT,
                         (Bounded){.x = x, .lower = lower, .upper = upper, .g = g}, projected);
}

PetscErrorCode VecFischer_OpenCL(Vec x, Vec g, Vec lower, Vec upper, Vec residual) {
  if (!ARE_ON_DEVICE(x, g, lower, upper, residual)) return VecFischer(x, g, lower, upper, residual);
  return BoundedEvaluate(OCL_COMPLEMENTARITY,
                         (Bounded){.x = x, .lower = lower, .upper = upper, .g = g}, residual);
}

PetscErrorCode VecWhichLessThan_OpenCL(Vec smaller, Vec larger, IS *set) {
  if (!ARE_ON_DEVICE(smaller, larger)) return VecWhichLessThan(smaller, larger, set);
  return BoundedSelect(OCL_IS_ABOVE, (Bounded){.x = larger, .lower = smaller}, set);
}

PetscErrorCode VecWhichGreaterThan_OpenCL(Vec larger, Vec smaller, IS *set) {
  if (!ARE_ON_DEVICE(smaller, larger)) return VecWhichGreaterThan(larger, smaller, set);
  return VecWhichLessThan_OpenCL(smaller, larger, set);
}

PetscErrorCode VecWhichBetweenOrEqual_OpenCL(Vec lower, Vec x, Vec upper, IS *set) {
  if (!ARE_ON_DEVICE(x, lower, upper)) return VecWhichBetweenOrEqual(lower, x, upper, set);
  return BoundedSelect(OCL_IS_WITHIN, (Bounded){.x = x, .lower = lower, .upper = upper}, set);
}

PetscErrorCode VecWhichInactive_OpenCL(Vec lower, Vec x, Vec g, Vec upper, PetscBool is_strong,
                                       IS *set) {
  if (!ARE_ON_DEVICE(x, lower, upper, g))
    return VecWhichInactive(lower, x, g, upper, is_strong, set);
  return BoundedSelect(is_strong ? OCL_IS_INACTIVE : OCL_IS_WEAKLY_INACTIVE,
                       (Bounded){.x = x, .lower = lower, .upper = upper, .g = g}, set);
}

// Evaluates the formula in `work`, and finds the extreme one of this rank's first `count` values.
static PetscErrorCode FindExtreme(ocl_bounds_formula formula, Bounded on, Vec work, long count,
                                  bool is_largest, ocl_extremum *found) {
  ocl_vector values;
  PetscFunctionBegin;
  PetscCall(BoundedEvaluate(formula, on, work));
  PetscCall(VecGetData(work, &values));
  values.length = (size_t)count;
  PetscCallOpenCL(ocl_find_extremum(values, is_largest, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindNearestBound(Bounded on, Vec work, long count, PetscReal *step) {
  ocl_extremum found;
  PetscFunctionBegin;
  PetscCall(FindExtreme(OCL_STEP_OR_LARGEST, on, work, count, false, &found));
  *step = count ? PetscMin((PetscReal)found.value, PETSC_INFINITY) : PETSC_INFINITY;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The farthest step is negated, so that one reduction finds all three as minima.
enum { NEAREST, WOLFE, MINUS_FARTHEST, STEPS };

static PetscErrorCode FindOwnSteps(Bounded on, PetscReal steps[STEPS]) {
  const long count = on.x->map->n;
  ocl_extremum farthest, blocked;
  SCRATCH_VEC(work);
  PetscFunctionBegin;
  PetscCall(VecCreateOnDevice(on.x->map, &work));
  PetscCall(FindExtreme(OCL_STEP_OR_MINUS_ONE, on, work, count, true, &farthest));
  steps[MINUS_FARTHEST] = count ? -(PetscReal)farthest.value : 1;
  PetscCall(FindNearestBound(on, work, count, &steps[NEAREST]));
  steps[WOLFE] = steps[NEAREST];
  if (steps[NEAREST] > 0) PetscFunctionReturn(PETSC_SUCCESS);
  // For the Wolfe step, stock looks only at a rank's entries before the first that cannot move.
  PetscCall(FindExtreme(OCL_IS_BLOCKED, on, work, count, true, &blocked));
  PetscCall(FindNearestBound(on, work, blocked.index, &steps[WOLFE]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecStepBoundInfo_OpenCL(Vec x, Vec direction, Vec lower, Vec upper,
                                       PetscReal *nearest, PetscReal *wolfe, PetscReal *farthest) {
  PetscReal steps[STEPS] = {[MINUS_FARTHEST] = -INFINITY};
  PetscFunctionBegin;
  if (ARE_ON_DEVICE(x, direction, lower, upper)) {
    PetscCall(
        FindOwnSteps((Bounded){.x = x, .lower = lower, .upper = upper, .g = direction}, steps));
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, steps, STEPS, MPIU_REAL, MPIU_MIN,
                               PetscObjectComm((PetscObject)x)));
  }
  // Stock's function is left the Vecs that are not ours, and any step that is not a number, since
  // its result then depends on where that lies. Both show here as an infinite farthest step.
  if (PetscIsInfReal(steps[MINUS_FARTHEST])) {
    PetscCall(VecStepBoundInfo(x, direction, lower, upper, nearest, wolfe, farthest));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (nearest) *nearest = steps[NEAREST];
  if (wolfe) *wolfe = steps[WOLFE];
  if (farthest) *farthest = steps[MINUS_FARTHEST] > 0 ? PETSC_INFINITY : -steps[MINUS_FARTHEST];
  PetscFunctionReturn(PETSC_SUCCESS);
}
#endif
