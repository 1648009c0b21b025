// Builds the balanced layout. It is a program of its own, so that the variants of the product do
// not each compile it again.
#include "kernels/sparse/csr_arguments.cl"
#include "kernels/spmv/balanced_format.cl"

KERNEL void find_first_rows(CSR_PATTERN, index_t tiles, global index_t *first_row) {
  const index_t tile = get_global_id(0);
  if (tile <= tiles) first_row[tile] = find_column(row_start, 0, rows, tile * TILE);
}

KERNEL void encode_columns(index_t entries, global const index_t *column, global index_t *windows,
                           global ushort *codes, global uint *failures) {
  local index_t starts[WINDOWS + 1];
  enum { ITEMS = TILE / GROUP };
  const index_t item = get_local_id(0), tile = get_group_id(0);
  index_t columns[ITEMS], own_codes[ITEMS]; // a column becomes NO_INDEX once it has a code
  UNROLLED_FOR (u, ITEMS) {
    const index_t k = tile * TILE + u * GROUP + item;
    columns[u] = k < entries ? column[k] : NO_INDEX;
    own_codes[u] = 0;
  }
  for (index_t w = item; w <= WINDOWS; w += GROUP) starts[w] = NO_INDEX;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (index_t w = 0; w <= WINDOWS; w++) {
    index_t least = NO_INDEX;
    UNROLLED_FOR (u, ITEMS) least = min(least, columns[u]);
    if (least != NO_INDEX) atomic_min(starts + w, least);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED_FOR (u, ITEMS) {
      if (columns[u] == NO_INDEX || (columns[u] - starts[w]) >> WINDOW_BITS) continue;
      own_codes[u] = w << WINDOW_BITS | (columns[u] - starts[w]);
      columns[u] = NO_INDEX;
    }
  }
  UNROLLED_FOR (u, ITEMS)
    if (tile * TILE + u * GROUP + item < entries)
      codes[tile * TILE + u * GROUP + item] = own_codes[u];
  const bool fits = starts[WINDOWS] == NO_INDEX;
  for (index_t w = item; w < WINDOWS; w += GROUP)
    windows[tile * WINDOWS + w] = fits ? starts[w] : NO_INDEX;
  if (item == 0 && !fits) atomic_inc(failures);
}
