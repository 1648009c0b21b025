// multiply_scalar() of rows.cl, for the rows of a tile.
FUNCTION void multiply_tile(scalar sums[TILE_ITEMS], index_t first, index_t rows,
                            global const index_t *row_start, global const index_t *column,
                            global const scalar *value, global const scalar *x) {
  for (index_t k = 0, row = first; k < TILE_ITEMS && row < rows; k++, row += FULL_GROUP) {
    const size_t end = row_start[row + 1];
    scalar sum = sums[k];
    for (size_t e = row_start[row]; e < end; e++) sum += times(value[e], x[column[e]]);
    sums[k] = sum;
  }
}
