#include "kernels/vector/tiles.cl"

#define MEASURES 3

SUB_GROUP_KERNEL void weighted_errors(index_t n, index_t run, VECTOR(us), VECTOR(ys),
                                      VECTOR(errors), VECTOR(atols), VECTOR(rtols), scalar atol,
                                      scalar rtol, scalar ignore_below, index_t maxima,
                                      global scalar *slots) {
  local scalar scratch[2 * MEASURES * FULL_GROUP];
  FOR_EACH_TURN (item) {
    scalar totals[2 * MEASURES] = {ZERO};
    FOR_EACH_TILE (first, get_group_id(0), item, run, n) {
      for (index_t k = 0; k < TILE_ITEMS && ENTRY(first, k) < n; k++) {
        const index_t i = ENTRY(first, k);
        const scalar u = us[us_offset + i], y = ys[ys_offset + i];
        if (magnitude(u) < real_part(ignore_below) || magnitude(y) < real_part(ignore_below))
          continue;
        const real error = magnitude(errors ? errors[errors_offset + i] : y - u);
        const real absolute = real_part(atols ? atols[atols_offset + i] : atol);
        const real relative =
            real_part(rtols ? rtols[rtols_offset + i] : rtol) * larger(magnitude(u), magnitude(y));
        const real tolerances[MEASURES] = {absolute + relative, absolute, relative};
        UNROLLED_FOR (j, MEASURES) {
          if (!(tolerances[j] > 0)) continue;
          const real ratio = error / tolerances[j];
          totals[j] = combine(totals[j], from_real(maxima ? ratio : ratio * ratio), maxima);
          totals[MEASURES + j] += from_real(1);
        }
      }
    }
    stage_totals(totals, 2 * MEASURES, item, scratch);
  }
  publish_totals(2 * MEASURES, maxima, 2 * MEASURES, scratch,
                 slots + get_group_id(0) * 2 * MEASURES);
}
