// The product in the balanced layout.
#include "kernels/spmv/balanced_format.cl"
#include "kernels/spmv/product_arguments.cl"

// What CODED_TILES may be, as in balanced.c.
enum { NONE, MOST, ALL };

// For a short loop, which a compiler would unroll so far that the remainder cost more than the
// rest.
#define SHORT_FOR _Pragma("unroll 2") for

FUNCTION index_t decode(uint4 starts, index_t code) {
  const uint2 pair = code >> (WINDOW_BITS + 1) ? starts.hi : starts.lo;
  return (code >> WINDOW_BITS & 1 ? pair.y : pair.x) + code % (1 << WINDOW_BITS);
}

// The sum of products[begin, end), by way of the sums of the chunks that lie wholly inside.
FUNCTION scalar sum_range(local const scalar *products, local const scalar *chunk_sums,
                          index_t begin, index_t end) {
  const index_t first_chunk = (begin + CHUNK - 1) / CHUNK, end_chunk = end / CHUNK;
  scalar sum = ZERO;
  if (HAS_LONG_ROWS && first_chunk < end_chunk) {
    SHORT_FOR (index_t k = begin; k < first_chunk * CHUNK; k++) sum += products[k];
    SHORT_FOR (index_t chunk = first_chunk; chunk < end_chunk; chunk++) sum += chunk_sums[chunk];
    begin = end_chunk * CHUNK;
  }
  SHORT_FOR (index_t k = begin; k < end; k++) sum += products[k];
  return sum;
}

// With constant offsets, the addresses leave enough registers for all loads to be in flight at
// once.
FUNCTION void multiply_whole_tile(local scalar *products, global const stored *value,
                                  global const index_t *column, global const ushort *codes,
                                  uint4 starts, global const scalar *x) {
  index_t columns[CHUNK];
  stored values[CHUNK];
  UNROLLED_FOR (u, CHUNK)
    columns[u] =
        CODED_TILES ? stream_code(codes + u * FULL_GROUP) : stream_index(column + u * FULL_GROUP);
  UNROLLED_FOR (u, CHUNK) values[u] = stream_stored(value + u * FULL_GROUP);
  if (CODED_TILES) {
    UNROLLED_FOR (u, CHUNK) columns[u] = decode(starts, columns[u]);
  }
  if (CODED_TILES == MOST && starts.x == NO_INDEX) {
    UNROLLED_FOR (u, CHUNK) columns[u] = column[u * FULL_GROUP];
  }
  UNROLLED_FOR (u, CHUNK) products[u * FULL_GROUP] = times(widen(values[u]), x[columns[u]]);
}

KERNEL void multiply_tiles(CSR_PATTERN, global const stored *value, index_t entries,
                           global const index_t *first_row, global scalar *carry,
                           global const uint4 *windows, global const ushort *codes,
                           PRODUCT_VECTORS) {
  local scalar products[TILE], chunk_sums[HAS_LONG_ROWS ? FULL_GROUP : 1];
  const index_t tile = get_group_id(0), base = tile * TILE;
  const index_t begin_row = first_row[tile], end_row = first_row[tile + 1];
  if (base + TILE <= entries) {
    FOR_EACH_TURN (item)
      multiply_whole_tile(products + item, value + base + item, column + base + item,
                          CODED_TILES ? codes + base + item : 0, CODED_TILES ? windows[tile] : 0,
                          x + x_offset);
  } else {
    SHORT_FOR (index_t k = base + get_local_id(0); k < base + TILE; k += GROUP)
      products[k - base] = k < entries ? times(widen(value[k]), x[x_offset + column[k]]) : ZERO;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#if HAS_LONG_ROWS
  FOR_EACH_TURN (item) {
    scalar of_chunk = ZERO;
    UNROLLED_FOR (u, CHUNK) of_chunk += products[item * CHUNK + u];
    chunk_sums[item] = of_chunk;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  // Piece 0 is the end of the row before the tile's own.
  for (index_t piece = get_local_id(0); piece <= end_row - begin_row; piece += GROUP) {
    const index_t row = begin_row + piece - 1;
    const index_t begin = piece ? row_start[row] - base : 0;
    const index_t end = min(row_start[row + 1] - base, (index_t)TILE);
    finishing with;
    scalar sum = ZERO;
    if (piece) {
      with = FINISHING(row);
      sum = ADDEND(row);
    }
    sum += sum_range(products, chunk_sums, begin, end);
    if (piece)
      z[z_offset + row] = FINISH(with, sum);
    else
      carry[tile] = sum;
  }
}

// A work-item completes the last row that starts in its tile.
KERNEL void add_carries(CSR_PATTERN, index_t tiles, global const index_t *first_row,
                        global const scalar *carry, PRODUCT_VECTORS) {
  const index_t tile = get_global_id(0);
  if (tile >= tiles - 1 || first_row[tile] == first_row[tile + 1]) return;
  const index_t row = first_row[tile + 1] - 1, end = row_start[row + 1];
  const finishing with = FINISHING(row);
  scalar sum = z[z_offset + row];
  for (index_t next = tile + 1; next * TILE < end; next++) sum += WEIGH(with, carry[next]);
  z[z_offset + row] = sum;
}
