typedef struct {
  scalar of[32];
} many_factors;

// As in stock PETSc, terms join y in fours that end with the last one, so the bits are stock's.
FUNCTION void add_tile(scalar y[TILE_ITEMS], scalar four[TILE_ITEMS], index_t remaining,
                       scalar factor, global const scalar *xs, index_t first, index_t n) {
  scalar x[TILE_ITEMS];
  load_tile(x, xs, first, n);
  UNROLLED_FOR (k, TILE_ITEMS) four[k] += times(factor, x[k]);
  if (remaining % 4) return;
  UNROLLED_FOR (k, TILE_ITEMS) {
    y[k] += four[k];
    four[k] = ZERO;
  }
}

#define ADD(j)                                                                                     \
  if ((j) < count)                                                                                 \
    add_tile(y, four, count - 1 - (j), factors.of[j], many##j + offsets.of[j], first, n);

KERNEL void multi_axpy(index_t n, index_t run, index_t count, VECTOR(ys), many_factors factors,
                       many_offsets offsets MANY(PARAMETER)) {
  FOR_EACH_TILE (first, get_group_id(0), run, n) {
    scalar y[TILE_ITEMS], four[TILE_ITEMS] = {ZERO};
    load_tile(y, ys + ys_offset, first, n);
    MANY(ADD)
    store_tile(y, ys + ys_offset, first, n);
  }
}
