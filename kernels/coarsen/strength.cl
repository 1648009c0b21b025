#include "kernels/coarsen/level_arguments.cl"

// A sweep of Jacobi leaves at most this share of the error in such a row.
#define OUTWEIGHED ((real)0.01f)

KERNEL void weigh_rows(LEVEL, global real *weights, global index_t *faulty_row) {
  const index_t row = get_global_id(0), self = below * block + row;
  if (row >= rows) return;
  real diagonal = 0, rest = 0;
  for (index_t k = row_start[row]; k < row_start[row + 1]; k++)
    if (column[k] == self)
      diagonal = magnitude(value[k]);
    else
      rest += magnitude(value[k]);
  if (diagonal == 0 && rest > 0) atomic_min(faulty_row, row);
  weights[self] = rest > OUTWEIGHED * diagonal ? diagonal : 0;
}

KERNEL void map_to_nodes(LEVEL, global index_t *node_start, index_t unknowns,
                         global index_t *map_start, global index_t *node_of) {
  const index_t i = get_global_id(0);
  if (i <= rows && i % block == 0) node_start[i / block] = row_start[i];
  if (i <= unknowns) map_start[i] = i;
  if (i < unknowns) node_of[i] = i / block;
}

FUNCTION real scaled_square(scalar entry, real row_weight, real column_weight) {
  if (row_weight == 0 || column_weight == 0) return 0;
  return (magnitude(entry) / row_weight) * (magnitude(entry) / column_weight);
}

KERNEL void measure_strength(LEVEL, GRAPH, index_t lanes, global const real *weights) {
  const index_t node = ROW_OF_LANE;
  if (node >= nodes) return;
  for (index_t e = node_start[node] + LANE; e < node_start[node + 1]; e += lanes) {
    const index_t first = neighbour[e] * block;
    real sum = 0;
    for (index_t row = node * block; row < (node + 1) * block; row++) {
      const index_t end = row_start[row + 1];
      index_t k = block == 1 ? e : find_column(column, row_start[row], end, first);
      for (const index_t last = min(end, k + block); k < last && column[k] - first < block; k++)
        sum += scaled_square(value[k], weights[below * block + row], weights[column[k]]);
    }
    strength[e] = neighbour[e] != below + node && isfinite(sum) ? (float)sqrt(sum) : 0;
  }
}

KERNEL void find_strongest(GRAPH) {
  const index_t node = get_global_id(0);
  if (node >= nodes) return;
  float found = 0;
  for (index_t k = node_start[node]; k < node_start[node + 1]; k++)
    found = fmax(found, strength[k]);
  strongest[first_own + node] = found;
}
