// The host defines FORMULA as a row of bounds_table.h. Its names are the entries x, lower, upper, g
// and w, of which g is a gradient or a direction, and the numbers of ocl_bounded in bounds.h.
#include "kernels/vector/tiles.cl"

#define IS_INSIDE (lower < x && x < upper)
#define NEAR_LOWER (lower > -largest && x <= lower + tolerance)
#define NEAR_UPPER (upper < largest && x >= upper - tolerance)

// The binding set of Bertsekas's projected Newton method.
#define PRESSES_LOWER (NEAR_LOWER && g > least_gradient)
#define PRESSES_UPPER (NEAR_UPPER && g < least_gradient)

// The inactive set of a variational inequality with the residual g.
#define MAY_MOVE ((x > lower + tolerance || g <= 0) && (x < upper - tolerance || g >= 0))

// The multiple of g that takes x to a bound, or `otherwise` if there is none in that direction.
#define STEP_OR(otherwise)                                                                         \
  (g > 0 && upper < largest    ? (upper - x) / g                                                   \
   : g < 0 && lower > -largest ? (lower - x) / g                                                   \
                               : (otherwise))

// The Fischer-Burmeister function, which is zero just if a and b are not negative and one is zero.
// Each of its two forms avoids the other's cancellation.
FUNCTION real fischer_burmeister(real a, real b) {
  const real length = sqrt(a * a + b * b);
  return a + b <= 0 ? length - (a + b) : -2 * a * b / (length + (a + b));
}

// The residual of a mixed complementarity problem, by one such function for each finite bound.
FUNCTION real complementarity(real x, real lower, real upper, real g, real largest) {
  const bool lacks_lower = lower <= -largest, lacks_upper = upper >= largest;
  if (!lacks_lower && !lacks_upper && lower == upper) return lower - x;
  const real of_upper = lacks_upper ? g : fischer_burmeister(upper - x, -g);
  return lacks_lower ? -of_upper : fischer_burmeister(x - lower, of_upper);
}

#define BOUNDED                                                                                    \
  index_t n, VECTOR(xs), VECTOR(lowers), VECTOR(uppers), VECTOR(gs), VECTOR(ws), scalar tolerance, \
      scalar least_gradient, scalar largest

FUNCTION real formula(real x, real lower, real upper, real g, real w, real tolerance,
                      real least_gradient, real largest) {
  return FORMULA;
}

// An absent vector is all zeros.
#define OF(vector, i) (vector ? real_part(vector[vector##_offset + (i)]) : 0)
#define FORMULA_AT(i)                                                                              \
  formula(OF(xs, i), OF(lowers, i), OF(uppers, i), OF(gs, i), OF(ws, i), real_part(tolerance),     \
          real_part(least_gradient), real_part(largest))

KERNEL void evaluate_bounded(BOUNDED, VECTOR(results)) {
  const index_t i = get_global_id(0);
  if (i < n) results[results_offset + i] = from_real(FORMULA_AT(i));
}

KERNEL void mark_bounded(BOUNDED, global uint *marks) {
  const index_t i = get_global_id(0);
  if (i < n) marks[i] = FORMULA_AT(i) != 0;
}

SUB_GROUP_KERNEL void sum_bounded(BOUNDED, index_t run, global scalar *slots) {
  local scalar scratch[FULL_GROUP];
  FOR_EACH_TURN (item) {
    scalar total = ZERO;
    FOR_EACH_TILE (first, get_group_id(0), item, run, n) {
      for (index_t k = 0; k < TILE_ITEMS && ENTRY(first, k) < n; k++)
        total += from_real(FORMULA_AT(ENTRY(first, k)));
    }
    stage_totals(&total, 1, item, scratch);
  }
  publish_totals(1, 0, 1, scratch, slots + get_group_id(0));
}
