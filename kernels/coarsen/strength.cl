#include "kernels/coarsen/level_arguments.cl"

// A row gets no weight if its other entries sum to at most this share of its diagonal. A sweep of
// Jacobi leaves at most that share of the error there.
#define OUTWEIGHED ((real)0.01f)

KERNEL void weigh_rows(LEVEL, index_t lanes, global real *weights, global index_t *faulty_row) {
  local real2 parts[GROUP];
  const index_t row = ROW_OF_LANE, self = below * block + row, item = get_local_id(0);
  const index_t end = row < rows ? row_start[row + 1] : 0;
  real diagonal = 0, rest = 0;
  for (index_t k = row < rows ? row_start[row] + LANE : 0; k < end; k += lanes) {
    const real size = magnitude(value[k]);
    diagonal += column[k] == self ? size : 0;
    rest += column[k] == self ? 0 : size;
  }
  parts[item] = (real2)(diagonal, rest);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (row >= rows || LANE > 0) return;
  for (index_t other = item + 1; other < item + lanes; other++) {
    diagonal += parts[other].x;
    rest += parts[other].y;
  }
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

FUNCTION real inverse_or_zero(real weight) {
  return weight > 0 ? 1 / weight : 0;
}

FUNCTION real scaled_square(scalar entry, real row_inverse, real column_weight) {
  if (row_inverse == 0 || column_weight == 0) return 0;
  return (magnitude(entry) * row_inverse) * (magnitude(entry) / column_weight);
}

FUNCTION float strength_from(real square) {
  return square < FLT_MAX ? sqrt((float)square) : 0;
}

// Floats that are not negative are ordered as their bits are.
FUNCTION float strongest_of_lanes(float strength, index_t lanes, local uint *scratch) {
  return as_float(greatest_of_lanes(as_uint(strength), lanes, scratch));
}

// If the pattern is made of whole blocks, a node's rows have their entries in the same places.
KERNEL void measure_blocks(LEVEL, GRAPH, index_t lanes, global const real *weights,
                           index_t has_whole_blocks) {
  local uint scratch[GROUP];
  const index_t node = ROW_OF_LANE;
  float found = 0;
  FOR_CONNECTIONS_OF_LANE (e, node) {
    const index_t first = neighbour[e] * block;
    real sum = 0;
    for (index_t row = node * block; row < (node + 1) * block; row++) {
      const index_t end = row_start[row + 1];
      const real inverse = inverse_or_zero(weights[below * block + row]);
      index_t k = has_whole_blocks ? row_start[row] + (e - node_start[node]) * block
                                   : find_column(column, row_start[row], end, first);
      for (const index_t last = min(end, k + block); k < last && column[k] - first < block; k++)
        sum += scaled_square(value[k], inverse, weights[column[k]]);
    }
    const float measured = neighbour[e] != below + node ? strength_from(sum) : 0;
    strength[e] = measured;
    found = fmax(found, measured);
  }
  found = strongest_of_lanes(found, lanes, scratch);
  if (node < nodes && LANE == 0) strongest[first_own + node] = found;
}

// In the M-matrices for which magnitudes measure strength, all entries have the diagonal's opposite
// sign. Stretched and high-order elements give large entries of its own sign, along which the error
// is not smooth, and beside them opposite ones that overstate their connections. So the first count
// for nothing, and the others' shares of the strongest are raised to the power 2.5. That turns a
// threshold of 0.25 into 0.57, beyond the ratios 1/4 and 1/2 of a linear element's mass matrix.
#define LEAST_OWN_SIGN 0.25f
#define MOST_OWN_SIGN 4.0f

KERNEL void measure_entries(LEVEL, GRAPH, index_t lanes, global const real *weights,
                            index_t ignores_signs, global uint *has_signs) {
  local uint scratch[2][GROUP];
  const index_t row = ROW_OF_LANE, self = below + row;
  const scalar diagonal = row < rows ? entry_or_zero(row_start, column, value, row, self) : ZERO;
  const scalar unit = is_zero(diagonal) ? ZERO : conjugate(diagonal) / magnitude(diagonal);
  const real inverse = row < rows ? inverse_or_zero(weights[self]) : 0;
  float own_sign = 0, opposite = 0;
  FOR_CONNECTIONS_OF_LANE (k, row) {
    const scalar entry = value[k];
    const float measured =
        column[k] != self ? strength_from(scaled_square(entry, inverse, weights[column[k]])) : 0;
    const bool has_own_sign = real_part(times(entry, unit)) > 0;
    strength[k] = measured;
    own_sign = fmax(own_sign, has_own_sign ? measured : 0);
    opposite = fmax(opposite, has_own_sign ? 0 : measured);
  }
  own_sign = strongest_of_lanes(own_sign, lanes, scratch[0]);
  opposite = strongest_of_lanes(opposite, lanes, scratch[1]);
  const bool signs_count = !ignores_signs && own_sign > LEAST_OWN_SIGN * opposite &&
                           own_sign <= MOST_OWN_SIGN * opposite;
  if (row < rows && LANE == 0) strongest[self] = signs_count ? opposite : fmax(own_sign, opposite);
  if (!signs_count) return;
  if (LANE == 0) atomic_or(has_signs, 1);
  FOR_CONNECTIONS_OF_LANE (k, row) {
    const float share = real_part(times(value[k], unit)) > 0 ? 0 : strength[k] / opposite;
    strength[k] *= share * sqrt(share);
  }
}

// A strong connection keeps its neighbour, and every other leads back to its own node.
KERNEL void keep_strong_connections(GRAPH, index_t lanes, float share, index_t longest,
                                    global index_t *kept) {
  const index_t node = ROW_OF_LANE;
  const bool keeps_any = node < nodes && node_start[node + 1] - node_start[node] <= longest;
  FOR_CONNECTIONS_OF_LANE (k, node)
    kept[k] = keeps_any && IS_STRONG(k, node, share) ? neighbour[k] : first_own + node;
}

// Returns a connection's share of the strongest, from 0 to UCHAR_MAX.
FUNCTION uint share_as_byte(float strength, float strongest) {
  return strength > 0 ? (uint)(UCHAR_MAX * (strength / strongest)) : 0;
}

KERNEL void record_shares(GRAPH, index_t lanes, global uchar *shares) {
  const index_t node = ROW_OF_LANE;
  if (node >= nodes) return;
  for (index_t k = node_start[node] + LANE; k < node_start[node + 1]; k += lanes)
    shares[k] = (uchar)share_as_byte(strength[k], strongest[first_own + node]);
}

// A share must change by this factor too, or those near the threshold would count.
enum { LEAST_CHANGE = 3 };

KERNEL void count_crossings(GRAPH, index_t lanes, global const uchar *shares, float threshold,
                            global uint *count) {
  const index_t node = ROW_OF_LANE;
  if (node >= nodes) return;
  const uint border = share_as_byte(threshold, 1);
  for (index_t k = node_start[node] + LANE; k < node_start[node + 1]; k += lanes) {
    const uint now = share_as_byte(strength[k], strongest[first_own + node]);
    const uint low = min(now, (uint)shares[k]), high = max(now, (uint)shares[k]);
    if (low < border && high >= border && high > LEAST_CHANGE * low) atomic_inc(count);
  }
}
