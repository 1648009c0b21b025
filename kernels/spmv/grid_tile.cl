// The multiply of grid.cl for the rows of a tile, side by side so that their loads overlap. Each
// row adds the same terms in the same order. Only the zeros that pad it differ in number.
#define SLICE 32
#define TILE_UNROLL 4

FUNCTION void multiply_tile(scalar sums[TILE_ITEMS], index_t first, index_t rows,
                            global const index_t *slice_start, global const uint2 *slots,
                            global const scalar *values, global const scalar *x) {
  index_t begin[TILE_ITEMS], count[TILE_ITEMS], most = 0;
  UNROLLED_FOR (k, TILE_ITEMS) {
    const index_t row = first + k * FULL_GROUP;
    begin[k] = row < rows ? slice_start[row / SLICE] : 0;
    count[k] = row < rows ? slice_start[row / SLICE + 1] - begin[k] : 0;
    most = max(most, count[k]);
  }
  for (index_t done = 0; done < most; done += TILE_UNROLL) {
    uint2 slot[TILE_ITEMS][TILE_UNROLL];
    scalar value[TILE_ITEMS][TILE_UNROLL], factor[TILE_ITEMS][TILE_UNROLL];
    UNROLLED_FOR (k, TILE_ITEMS) {
      UNROLLED_FOR (u, TILE_UNROLL) {
        const size_t place = (size_t)begin[k] + done + u;
        const bool exists = done + u < count[k];
        slot[k][u] = exists ? slots[place] : (uint2)(0);
        value[k][u] = exists ? values[place * SLICE + (first + k * FULL_GROUP) % SLICE] : ZERO;
      }
    }
    UNROLLED_FOR (k, TILE_ITEMS) {
      const index_t row = first + k * FULL_GROUP;
      UNROLLED_FOR (u, TILE_UNROLL)
        factor[k][u] = slot[k][u].y >> row % SLICE & 1 ? x[row + slot[k][u].x] : ZERO;
    }
    UNROLLED_FOR (k, TILE_ITEMS)
      UNROLLED_FOR (u, TILE_UNROLL) sums[k] += times(value[k][u], factor[k][u]);
  }
  UNROLLED_FOR (k, TILE_ITEMS) sums[k] += ZERO;
}
