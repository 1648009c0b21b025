#include "kernels/coarsen/level_arguments.cl"

// A mode depends on the earlier ones if less than this share of its squared norm is left once they
// are taken out.
#define DEPENDENT (1000 * EPSILON)

KERNEL void set_mode(index_t rows, index_t count, index_t mode, VECTOR(given), index_t period,
                     index_t phase, global scalar *modes) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  modes[(size_t)row * count + mode] = given                   ? given[given_offset + row]
                                      : row % period == phase ? ONE
                                                              : ZERO;
}

KERNEL void spread_modes(LEVEL, global const real *weights, index_t count,
                         global const scalar *modes, global scalar *by_node) {
  const size_t k = get_global_id(0), row = k / count, first = (size_t)below * block;
  if (row < rows) by_node[first * count + k] = weights[first + row] > 0 ? modes[k] : ZERO;
}

KERNEL void copy_own_labels(index_t nodes, index_t below, global const uint *labels,
                            global uint *own) {
  const index_t node = get_global_id(0);
  if (node < nodes) own[node] = labels[below + node];
}

KERNEL void multiply_modes(index_t aggregates, global const index_t *member_start,
                           global const index_t *member, index_t block, index_t below,
                           global const real *weights, index_t count, global const scalar *modes,
                           global scalar *products) {
  const size_t e = get_global_id(0), aggregate = e / (count * count);
  const index_t left = e / count % count, right = e % count;
  if (aggregate >= aggregates) return;
  scalar sum = ZERO;
  for (index_t m = member_start[aggregate]; m < member_start[aggregate + 1]; m++) {
    const size_t first = (size_t)(below + member[m]) * block;
    for (size_t i = first; i < first + block; i++)
      sum += weights[i] * times(conjugate(modes[i * count + left]), modes[i * count + right]);
  }
  products[e] = sum;
}

KERNEL void factor_modes(index_t first, index_t own, index_t count, global scalar *products,
                         global scalar *coarse_modes) {
  const size_t aggregate = get_global_id(0), area = count * count;
  if (aggregate >= own) return;
  global scalar *r = products + (first + aggregate) * area;
  for (index_t i = 0; i < count; i++) {
    real pivot = 0;
    for (index_t j = 0; j < count; j++) {
      const scalar given = r[i * count + j];
      scalar rest = j < i ? ZERO : given;
      for (index_t p = 0; p < i && j >= i; p++)
        rest -= times(conjugate(r[p * count + i]), r[p * count + j]);
      if (j == i && real_part(rest) > DEPENDENT * real_part(given)) pivot = sqrt(real_part(rest));
      r[i * count + j] = coarse_modes[aggregate * area + i * count + j] = j == i ? from_real(pivot)
                                                                          : pivot > 0 ? rest / pivot
                                                                                      : ZERO;
    }
  }
}
