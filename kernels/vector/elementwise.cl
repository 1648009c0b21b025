// One row of the table in elementwise.h gives STATEMENT and the access to each vector.
enum { UNUSED, READ, WRITE, READ_WRITE };

KERNEL void elementwise(index_t n, index_t run, VECTOR(ws), VECTOR(xs), VECTOR(ys), scalar a,
                        scalar b, scalar c) {
  FOR_EACH_TILE (first, get_group_id(0), run, n) {
    scalar w_tile[TILE_ITEMS] = {ZERO}, x_tile[TILE_ITEMS] = {ZERO}, y_tile[TILE_ITEMS] = {ZERO};
    if (W_ACCESS & READ) load_tile(w_tile, ws + ws_offset, first, n);
    if (X_ACCESS & READ) load_tile(x_tile, xs + xs_offset, first, n);
    if (Y_ACCESS & READ) load_tile(y_tile, ys + ys_offset, first, n);
    UNROLLED_FOR (k, TILE_ITEMS) {
      scalar w = w_tile[k], x = x_tile[k];
      const scalar y = y_tile[k];
      STATEMENT;
      w_tile[k] = w;
      x_tile[k] = x;
    }
    if (W_ACCESS & WRITE) store_tile(w_tile, ws + ws_offset, first, n);
    if (X_ACCESS & WRITE) store_tile(x_tile, xs + xs_offset, first, n);
  }
}
