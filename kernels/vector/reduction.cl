// One row of the table in reduction.h gives VECTORS, RESULTS, MAXIMA and TERMS.
KERNEL void reduce(index_t n, index_t run, VECTOR(xs), VECTOR(ys), global scalar *slots) {
  local scalar scratch[RESULTS * GROUP];
  scalar totals[RESULTS] = {ZERO};
  FOR_EACH_TILE (first, get_group_id(0), run, n) {
    scalar x_tile[TILE_ITEMS], y_tile[TILE_ITEMS] = {ZERO}, of_tile[RESULTS] = {ZERO};
    load_tile(x_tile, xs + xs_offset, first, n);
    if (VECTORS > 1) load_tile(y_tile, ys + ys_offset, first, n);
    UNROLLED_FOR (k, TILE_ITEMS) {
      const scalar x = x_tile[k], y = y_tile[k], terms[RESULTS] = {TERMS};
      UNROLLED_FOR (j, RESULTS) {
        if (IS_ALONE(run, n))
          totals[j] = combine(totals[j], terms[j], j < MAXIMA);
        else
          of_tile[j] = combine(of_tile[j], terms[j], j < MAXIMA);
      }
    }
    UNROLLED_FOR (j, RESULTS) totals[j] = combine(totals[j], of_tile[j], j < MAXIMA);
  }
  publish_totals(totals, RESULTS, MAXIMA, RESULTS, scratch, slots + get_group_id(0) * RESULTS);
}
