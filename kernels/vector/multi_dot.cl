// A group takes one run of x against one batch of the vectors. The groups that share a run are
// neighbours, so all but one of them find x in the cache. The host defines BATCH and CONJUGATES.
#include "kernels/vector/tiles.cl"

#define SELECT(j)                                                                                  \
  if (batch == (j) / BATCH) ys[(j) % BATCH] = ONE_OF_MANY(j);

#define TERM(x, y) times(x, CONJUGATES ? conjugate(y) : (y))

// The first n % 4 terms backwards, then four at a time.
FUNCTION scalar dot_in_stock_order(index_t n, global const scalar *x, global const scalar *y) {
  scalar sum = ZERO;
  for (index_t i = n % 4; i > 0; i--) sum += TERM(x[i - 1], y[i - 1]);
  for (index_t i = n % 4; i < n; i += 4) {
    scalar four = TERM(x[i], y[i]);
    UNROLLED_FOR (k, 3) four += TERM(x[i + k + 1], y[i + k + 1]);
    sum += four;
  }
  return sum;
}

SUB_GROUP_KERNEL void multi_dot(index_t n, index_t run, index_t count, VECTOR(xs),
                                global scalar *slots, many_offsets offsets MANY(PARAMETER)) {
  local scalar scratch[BATCH * FULL_GROUP];
  const index_t batches = (count + BATCH - 1) / BATCH;
  const index_t group = get_group_id(0) / batches, batch = get_group_id(0) % batches;
  const index_t live = min(count - batch * BATCH, (index_t)BATCH);
  global const scalar *ys[BATCH] = {0};
  MANY(SELECT)

  FOR_EACH_TURN (item) {
    scalar totals[BATCH] = {ZERO};
    for (index_t j = 0; IS_ALONE(run, n) && j < live; j++)
      totals[j] = dot_in_stock_order(n, xs + xs_offset, ys[j]);
    FOR_EACH_TILE (first, group, item, run, IS_ALONE(run, n) ? 0 : n) {
      scalar x[TILE_ITEMS], y[BATCH][TILE_ITEMS] = {{ZERO}};
      load_tile(x, xs + xs_offset, first, n);
      UNROLLED_FOR (j, BATCH)
        if (j < live) load_tile(y[j], ys[j], first, n);
      UNROLLED_FOR (j, BATCH) {
        scalar of_tile = ZERO;
        UNROLLED_FOR (k, TILE_ITEMS) of_tile += TERM(x[k], y[j][k]);
        totals[j] += of_tile;
      }
    }
    stage_totals(totals, BATCH, item, scratch);
  }
  publish_totals(BATCH, 0, live, scratch, slots + group * count + batch * BATCH);
}
