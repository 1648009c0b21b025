#include "kernels/spmv/product_arguments.cl"

// A node is a row of blocks, and a place is its position after sorting. Work-item i takes place i.
#if STEPS
typedef ushort code_t;
#define NOTHING USHRT_MAX // padding, and also a step of this size towards a distant column
#else
typedef index_t code_t;
#define NOTHING UINT_MAX
#endif

#define SLICED                                                                                     \
  index_t nodes, global uchar *order, global index_t *slice_start, global index_t *first_column,   \
      global code_t *codes

#define AREA (BLOCK * BLOCK)
#ifdef ROUNDED
#define UNROLL (BLOCK == 1 ? 8 : BLOCK <= 3 ? 2 : 1) // so that as many bytes are in flight
#else
#define UNROLL (BLOCK == 1 ? 4 : BLOCK == 2 ? 2 : 1)
#endif

// Streaming is faster for blocks, and slower for single entries.
#define LOAD_VALUE(address) (BLOCK > 1 ? stream_stored(address) : *(address))

FUNCTION index_t node_at(global const uchar *order, index_t place) {
  return place - place % WINDOW + order[place];
}

FUNCTION size_t code_index(size_t slot, index_t place) {
  return slot * SLICE + place % SLICE;
}

FUNCTION size_t value_index(size_t slot, index_t within_block, index_t place) {
  return code_index(slot * AREA + within_block, place);
}

// Counts the slots that each node needs. A step cannot go back, so an unsorted row asks for so many
// that the layout declines.
KERNEL void measure_rows(index_t nodes, global const index_t *row_start,
                         global const index_t *column, global index_t *lengths) {
  const index_t node = get_global_id(0);
  if (node >= nodes) return;
  const index_t begin = row_start[node * BLOCK], end = row_start[node * BLOCK + 1];
  index_t length = (end - begin) / BLOCK;
  for (index_t k = begin + 1; STEPS && k < end; k++)
    length = column[k] < column[k - 1] ? UINT_MAX
                                       : add_sat(length, (column[k] - column[k - 1]) / NOTHING);
  lengths[node] = length;
}

// Sorts each window from the longest node down, by counting the nodes that come before each. The
// first node of a slice then gives the slice's number of slots.
KERNEL void sort_windows(SLICED, global const index_t *lengths) {
  const index_t node = get_global_id(0), window = node - node % WINDOW;
  if (node >= nodes) return;
  const index_t length = lengths[node];
  index_t place = window;
  for (index_t other = window; other < min(nodes, window + WINDOW); other++)
    place += lengths[other] > length || (lengths[other] == length && other < node);
  order[place] = node - window;
  if (place % SLICE == 0) slice_start[place / SLICE] = length;
}

KERNEL void fill_codes(SLICED, global const index_t *row_start, global const index_t *column) {
  const index_t place = get_global_id(0), slice = place / SLICE;
  if (place >= nodes) return;
  const index_t row = node_at(order, place) * BLOCK, end = row_start[row + 1];
  index_t k = row_start[row], reached = STEPS && k < end ? column[k] : 0;
  if (STEPS) first_column[place] = reached;
  for (index_t slot = slice_start[slice]; slot < slice_start[slice + 1]; slot++) {
    const index_t code = k < end ? min(column[k] - reached, (index_t)NOTHING) : NOTHING;
    codes[code_index(slot, place)] = code;
    if (STEPS) reached += code;
    if (code != NOTHING) k += BLOCK;
  }
}

// With steps, a slot's entry follows from the codes before it, so one work-item walks a whole row.
// Without, `parts` neighbouring runs of work-items take a slice's slots in turn, and so read each
// cache line of a row at one time.
KERNEL void refresh(SLICED, index_t parts, global scalar *values, global const index_t *row_start,
                    global const scalar *value) {
  const size_t run = get_global_id(0) / SLICE;
  const index_t slice = run / parts, part = run % parts;
  const index_t place = slice * SLICE + get_global_id(0) % SLICE;
  if (slice * SLICE >= nodes) return;
  const bool exists = place < nodes; // the last slice is padded too, as all values may be copied
  const index_t row = exists ? node_at(order, place) * BLOCK : 0;
  const index_t length = row_start[row + 1] - row_start[row];
  index_t k = row_start[row] + part * BLOCK;
  for (index_t slot = slice_start[slice] + part; slot < slice_start[slice + 1]; slot += parts) {
    const bool filled = exists && codes[code_index(slot, place)] != NOTHING;
    UNROLLED_FOR (e, AREA)
      values[value_index(slot, e, place)] =
          filled ? value[k + e / BLOCK * length + e % BLOCK] : ZERO;
    if (filled) k += parts * BLOCK;
  }
}

// Padding multiplies zero by zero and never reads x, so a NaN there reaches only its own rows.
KERNEL void multiply(SLICED, global const stored *values, PRODUCT_VECTORS) {
  const index_t place = get_global_id(0), slice = place / SLICE;
  if (place >= nodes) return;
  const index_t row = node_at(order, place) * BLOCK, end = slice_start[slice + 1];
  index_t reached = STEPS ? first_column[place] : 0;
  scalar sums[BLOCK];
  UNROLLED_FOR (r, BLOCK) sums[r] = ADDEND(row + r);
  global const scalar *gathered = x + x_offset;
  for (index_t first = slice_start[slice]; first < end; first += UNROLL) {
    index_t code[UNROLL];
    stored value[UNROLL][AREA];
    scalar factor[UNROLL][BLOCK];
    UNROLLED_FOR (u, UNROLL) {
      const size_t slot = (size_t)first + u;
      const bool exists = first + u < end;
      code[u] = exists ? codes[code_index(slot, place)] : NOTHING;
      UNROLLED_FOR (e, AREA)
        value[u][e] = exists ? LOAD_VALUE(values + value_index(slot, e, place)) : (stored)(0);
    }
    UNROLLED_FOR (u, UNROLL) {
      reached = STEPS ? reached + code[u] : code[u];
      UNROLLED_FOR (c, BLOCK) factor[u][c] = code[u] != NOTHING ? (gathered + reached)[c] : ZERO;
    }
    UNROLLED_FOR (u, UNROLL)
      UNROLLED_FOR (e, AREA) sums[e / BLOCK] += times(widen(value[u][e]), factor[u][e % BLOCK]);
  }
  finishing with[BLOCK];
  UNROLLED_FOR (r, BLOCK) with[r] = FINISHING(row + r);
  UNROLLED_FOR (r, BLOCK) z[z_offset + row + r] = FINISH(with[r], sums[r]);
}
