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

// In the M-matrices for which magnitudes measure strength, all entries have the diagonal's opposite
// sign. Stretched and high-order elements give large entries of its own sign, along which the error
// is not smooth, and beside them opposite ones that overstate their connections. So the first count
// for nothing, and the others' shares of the strongest are raised to the power 2.5. That turns a
// threshold of 0.25 into 0.57, beyond the ratios 1/4 and 1/2 of a linear element's mass matrix.
#define LEAST_OWN_SIGN 0.25f
#define MOST_OWN_SIGN 4.0f

KERNEL void allow_for_signs(LEVEL, global float *strength) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  const scalar diagonal = entry_or_zero(row_start, column, value, row, below + row);
  if (is_zero(diagonal)) return;
  const scalar unit = conjugate(diagonal) / magnitude(diagonal);
  float own_sign = 0, opposite = 0;
  for (index_t k = row_start[row]; k < row_start[row + 1]; k++)
    if (real_part(times(value[k], unit)) > 0)
      own_sign = fmax(own_sign, strength[k]);
    else
      opposite = fmax(opposite, strength[k]);
  if (own_sign <= LEAST_OWN_SIGN * opposite || own_sign > MOST_OWN_SIGN * opposite) return;
  for (index_t k = row_start[row]; k < row_start[row + 1]; k++) {
    const float share = real_part(times(value[k], unit)) > 0 ? 0 : strength[k] / opposite;
    strength[k] *= share * sqrt(share);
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

FUNCTION uint level_of(float strength, float strongest) {
  return strength > 0 ? (uint)(UCHAR_MAX * (strength / strongest)) : 0;
}

KERNEL void record_shares(GRAPH, index_t lanes, global uchar *shares) {
  const index_t node = ROW_OF_LANE;
  if (node >= nodes) return;
  for (index_t k = node_start[node] + LANE; k < node_start[node + 1]; k += lanes)
    shares[k] = (uchar)level_of(strength[k], strongest[first_own + node]);
}

// A share must change by this factor too, or those near the threshold would count.
enum { LEAST_CHANGE = 3 };

KERNEL void count_crossings(GRAPH, index_t lanes, global const uchar *shares, float threshold,
                            global uint *count) {
  const index_t node = ROW_OF_LANE;
  if (node >= nodes) return;
  const uint border = level_of(threshold, 1);
  for (index_t k = node_start[node] + LANE; k < node_start[node + 1]; k += lanes) {
    const uint now = level_of(strength[k], strongest[first_own + node]);
    const uint low = min(now, (uint)shares[k]), high = max(now, (uint)shares[k]);
    if (low < border && high >= border && high > LEAST_CHANGE * low) atomic_inc(count);
  }
}
