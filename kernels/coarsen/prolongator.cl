#include "kernels/coarsen/level_arguments.cl"

#define MAP                                                                                        \
  index_t aggregates, global const uint *labels, index_t nodes, global index_t *map_start,         \
      global index_t *map_column
// Its entries come in runs of `count`, one for each mode of an aggregate.
#define PROLONGATOR                                                                                \
  index_t entries, global const index_t *p_start, global const index_t *p_column,                  \
      global scalar *p_value, index_t count

// The others lead back to the node itself.
KERNEL void keep_strong_connections(GRAPH, index_t lanes, float share, index_t longest,
                                    global index_t *kept) {
  const index_t node = ROW_OF_LANE;
  if (node >= nodes) return;
  const bool is_smoothed = node_start[node + 1] - node_start[node] <= longest;
  for (index_t k = node_start[node] + LANE; k < node_start[node + 1]; k += lanes)
    kept[k] = is_smoothed && IS_STRONG(k, node, share) ? neighbour[k] : first_own + node;
}

KERNEL void mark_labelled(MAP) {
  const index_t node = get_global_id(0);
  if (node < nodes) map_start[node] = labels[node] < aggregates;
}

KERNEL void list_labels(MAP) {
  const index_t node = get_global_id(0);
  if (node < nodes && labels[node] < aggregates) map_column[map_start[node]] = labels[node];
}

FUNCTION bool reaches(global const index_t *p_start, global const index_t *p_column, index_t row,
                      index_t wanted) {
  const index_t end = p_start[row + 1], k = find_column(p_column, p_start[row], end, wanted);
  return k < end && p_column[k] == wanted;
}

KERNEL void smooth_modes(LEVEL, PROLONGATOR, global const uint *labels, global const real *weights,
                         global const scalar *modes, scalar damping) {
  const index_t e = get_global_id(0);
  if (e >= entries) return;
  const index_t row = row_of_entry(rows, p_start, e), self = below * block + row;
  const index_t aggregate = p_column[e] / count, mode = p_column[e] % count;
  const bool is_home = labels[self / block] == aggregate;
  scalar diagonal = ONE, sum = ZERO;
  for (index_t k = row_start[row]; k < row_start[row + 1]; k++) {
    const index_t j = column[k], label = labels[block == 1 ? j : j / block];
    if (j == self) diagonal = value[k];
    if (label == aggregate || (is_home && !reaches(p_start, p_column, row, label * count)))
      sum += times(value[k], modes[(size_t)j * count + mode]);
  }
  const scalar tentative = is_home ? modes[(size_t)self * count + mode] : ZERO;
  p_value[e] = weights[self] > 0 ? tentative - real_part(damping) * over(sum, diagonal) : ZERO;
}

KERNEL void divide_by_factors(PROLONGATOR, global const scalar *factors) {
  const size_t first = get_global_id(0) * count;
  if (first >= entries) return;
  global const scalar *r = factors + (size_t)p_column[first] * count;
  global scalar *x = p_value + first;
  for (index_t j = 0; j < count; j++) {
    const real pivot = real_part(r[j * count + j]);
    scalar rest = x[j];
    for (index_t i = 0; i < j; i++) rest -= times(x[i], r[i * count + j]);
    x[j] = pivot > 0 ? rest / pivot : ZERO;
  }
}
