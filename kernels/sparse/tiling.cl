#include "kernels/sparse/csr_arguments.cl"

enum { FIRST_WIDTH_BIT = 10, UNSORTED_BIT = 20 };

// Returns whether a row has the columns of the first row of its tile, as far as this lane looks.
FUNCTION bool repeats_leader(CSR_PATTERN, index_t row, index_t height, index_t lane,
                             index_t lanes) {
  const index_t start = row_start[row], length = row_start[row + 1] - start;
  const index_t leader = row - row % height, leader_start = row_start[leader];
  if (length != row_start[leader + 1] - leader_start) return false;
  for (index_t k = lane; leader != row && k < length; k += lanes)
    if (column[start + k] != column[leader_start + k]) return false;
  return true;
}

// Returns whether a row's columns come in aligned runs of `width`, as far as this lane looks.
FUNCTION bool comes_in_runs(CSR_PATTERN, index_t row, index_t width, index_t lane, index_t lanes) {
  const index_t start = row_start[row], length = row_start[row + 1] - start;
  if (length % width) return false;
  for (index_t k = lane; k < length; k += lanes) {
    const index_t first = column[start + k - k % width];
    if (first % width || column[start + k] != first + k % width) return false;
  }
  return true;
}

// These atomics are on integers, so their order does not show. A side that an earlier group has
// ruled out is not tried again.
KERNEL void find_misfits(CSR_PATTERN, index_t lanes, index_t largest_side, global uint *misfits) {
  local uint of_group, known;
  const index_t row = ROW_OF_LANE, lane = LANE;
  if (get_local_id(0) == 0) of_group = known = atomic_or(misfits, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (row < rows) {
    uint found = 0;
    for (index_t side = 2; side <= largest_side; side++) {
      const uint height = 1u << side, width = height << FIRST_WIDTH_BIT;
      if (!(known & height) && !repeats_leader(rows, row_start, column, row, side, lane, lanes))
        found |= height;
      if (!(known & width) && !comes_in_runs(rows, row_start, column, row, side, lane, lanes))
        found |= width;
    }
    for (index_t k = row_start[row] + 1 + lane; k < row_start[row + 1]; k += lanes)
      if (column[k] <= column[k - 1]) found |= 1u << UNSORTED_BIT;
    if (found) atomic_or(&of_group, found);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && of_group != known) atomic_or(misfits, of_group);
}

KERNEL void compress_pattern(index_t nodes, global index_t *node_start, global index_t *node_column,
                             index_t lanes, index_t height, index_t width,
                             global const index_t *row_start, global const index_t *column) {
  const index_t node = ROW_OF_LANE;
  if (node > nodes) return;
  const index_t start = row_start[node * height], first = start / (height * width);
  if (LANE == 0) node_start[node] = first;
  if (node == nodes) return;
  for (index_t k = LANE; start + k * width < row_start[node * height + 1]; k += lanes)
    node_column[first + k] = column[start + k * width] / width;
}

// The pattern is that of the tiles.
KERNEL void expand_rows(CSR_PATTERN, index_t height, index_t width,
                        global index_t *expanded_start) {
  const index_t row = get_global_id(0), node = row / height, within = row % height;
  if (row > rows * height) return;
  const index_t length = within ? row_start[node + 1] - row_start[node] : 0;
  expanded_start[row] = (row_start[node] * height + within * length) * width;
}

// An expanded entry's tile (.x), and its row (.y) and column (.z) in that.
FUNCTION uint3 locate(index_t rows, global const index_t *row_start, index_t height, index_t width,
                      index_t k) {
  const index_t row = row_of_entry(rows, row_start, k), along = k - row_start[row];
  return (uint3)(row_start[row - row % height] / (height * width) + along / width, row % height,
                 along % width);
}

KERNEL void expand_columns(index_t rows, global const index_t *row_start, global index_t *column,
                           index_t entries, index_t height, index_t width,
                           global const index_t *tile_column) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const uint3 at = locate(rows, row_start, height, width, k);
  column[k] = tile_column[at.x] * width + at.z;
}

KERNEL void expand_values(CSR_PATTERN, index_t entries, index_t size, global const scalar *given,
                          global scalar *value) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const uint3 at = locate(rows, row_start, size, size, k);
  value[k] = given[(at.x * size + at.z) * size + at.y];
}
