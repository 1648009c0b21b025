// An entry below the diagonal is left out, by a negative row.
KERNEL void list_mirrored(CSR_PATTERN, index_t entries, global int2 *new_rows,
                          global int2 *new_columns) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const int i = row_of_entry(rows, row_start, k), j = column[k];
  new_rows[k] = j >= i ? (int2)(i, j) : (int2)(-1);
  new_columns[k] = (int2)(j, i);
}

// The pattern is that of the blocks.
KERNEL void expand_rows(CSR_PATTERN, index_t size, global index_t *expanded_start) {
  const index_t row = get_global_id(0), node = row / size, within = row % size;
  if (row > rows * size) return;
  const index_t length = within ? row_start[node + 1] - row_start[node] : 0;
  expanded_start[row] = (row_start[node] * size + within * length) * size;
}

// An expanded entry's block (.x), and its row (.y) and column (.z) in that.
FUNCTION uint3 locate(index_t rows, global const index_t *row_start, index_t size, index_t k) {
  const index_t row = row_of_entry(rows, row_start, k), along = k - row_start[row];
  return (uint3)(row_start[row - row % size] / (size * size) + along / size, row % size,
                 along % size);
}

KERNEL void expand_columns(index_t rows, global const index_t *row_start, global index_t *column,
                           index_t entries, index_t size, global const index_t *block_column) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const uint3 at = locate(rows, row_start, size, k);
  column[k] = block_column[at.x] * size + at.z;
}

KERNEL void expand_values(CSR_PATTERN, index_t entries, index_t size, global const scalar *given,
                          global scalar *value) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const uint3 at = locate(rows, row_start, size, k);
  value[k] = given[(at.x * size + at.z) * size + at.y];
}
