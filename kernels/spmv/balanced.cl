#include "kernels/sparse/csr_arguments.cl"

#define TILE (GROUP * CHUNK)

KERNEL void find_first_rows(CSR_PATTERN, index_t tiles, global index_t *first_row) {
  const index_t tile = get_global_id(0);
  if (tile <= tiles) first_row[tile] = find_column(row_start, 0, rows, tile * TILE);
}

// The sum of products[begin, end), by way of the sums of the chunks that lie wholly inside.
FUNCTION scalar sum_range(local const scalar *products, local const scalar *chunk_sums,
                          index_t begin, index_t end) {
  const index_t first_chunk = (begin + CHUNK - 1) / CHUNK, end_chunk = end / CHUNK;
  scalar sum = ZERO;
  if (first_chunk < end_chunk) {
    for (index_t k = begin; k < first_chunk * CHUNK; k++) sum += products[k];
    for (index_t chunk = first_chunk; chunk < end_chunk; chunk++) sum += chunk_sums[chunk];
    begin = end_chunk * CHUNK;
  }
  for (index_t k = begin; k < end; k++) sum += products[k];
  return sum;
}

KERNEL void multiply_tiles(CSR_PATTERN, global const scalar *value, index_t entries,
                           global const index_t *first_row, global scalar *carry, PRODUCT_VECTORS) {
  local scalar products[TILE], chunk_sums[GROUP];
  const index_t item = get_local_id(0), tile = get_group_id(0), base = tile * TILE;
  const index_t begin_row = first_row[tile], end_row = first_row[tile + 1];

  index_t columns[CHUNK];
  scalar values[CHUNK];
  UNROLLED_FOR (u, CHUNK) {
    const index_t k = base + u * GROUP + item;
    columns[u] = k < entries ? stream_index(column + k) : 0;
    values[u] = k < entries ? stream_scalar(value + k) : ZERO;
  }
  UNROLLED_FOR (u, CHUNK) {
    const index_t k = base + u * GROUP + item;
    products[k - base] = times(values[u], k < entries ? x[x_offset + columns[u]] : ZERO);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  scalar sum = ZERO;
  UNROLLED_FOR (u, CHUNK) sum += products[item * CHUNK + u];
  chunk_sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  // Piece 0 is the end of the row before the tile's own.
  for (index_t piece = item; piece <= end_row - begin_row; piece += GROUP) {
    const index_t row = begin_row + piece - 1;
    const index_t begin = piece ? row_start[row] - base : 0;
    const index_t end = min(row_start[row + 1] - base, (index_t)TILE);
    sum = sum_range(products, chunk_sums, begin, end);
    if (piece)
      z[z_offset + row] = ADDEND(row) + sum;
    else
      carry[tile] = sum;
  }
}

// A work-item completes the last row that starts in its tile.
KERNEL void add_carries(CSR_PATTERN, index_t tiles, global const index_t *first_row,
                        global const scalar *carry, VECTOR(z)) {
  const index_t tile = get_global_id(0);
  if (tile >= tiles - 1 || first_row[tile] == first_row[tile + 1]) return;
  const index_t row = first_row[tile + 1] - 1, end = row_start[row + 1];
  scalar sum = z[z_offset + row];
  for (index_t next = tile + 1; next * TILE < end; next++) sum += carry[next];
  z[z_offset + row] = sum;
}
