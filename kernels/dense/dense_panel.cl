// A work-item keeps one row of a panel in local memory. Rows stay where they are, and only learn
// the position that they will be moved to.
//
// Step k takes the best of the rows that the groups offered for column k - 1 as its pivot, and
// eliminates with it. Each group then offers its best row for column k.
#include "kernels/dense/dense_arguments.cl"

enum { SIZE, POSITION, HEADER }; // of an offer, before its entries
#define OFFER(k, group) (offers + ((size_t)(k)*get_num_groups(0) + (group)) * (WIDTH + HEADER))

typedef struct {
  real size; // negative for none
  index_t position, owner;
} candidate;

// As in LAPACK, a complex number's size is the sum of its parts' sizes, and the first of equal
// candidates wins.
FUNCTION real size_of(scalar x) {
#if COMPLEX
  const real size = fabs(x.x) + fabs(x.y);
#else
  const real size = fabs(x);
#endif
  return isnan(size) ? INFINITY : size;
}

FUNCTION candidate better(candidate a, candidate b) {
  return b.size > a.size || (b.size == a.size && b.position < a.position) ? b : a;
}

#define FINALISTS (GROUP > 8 ? 8 : GROUP)

// `all` holds GROUP + FINALISTS.
FUNCTION candidate best_of_group(candidate own, local candidate *all) {
  const index_t item = get_local_id(0);
  all[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < FINALISTS) {
    UNROLLED_FOR (u, GROUP / FINALISTS - 1) own = better(own, all[item + (u + 1) * FINALISTS]);
    all[GROUP + item] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  candidate best = all[GROUP];
  UNROLLED_FOR (u, FINALISTS - 1) best = better(best, all[GROUP + u + 1]);
  return best;
}

// Leaves the pivot row in `pivot`, and gives its position. It and the next function do nothing for
// a column that the panel lacks, but still pass their barriers: PoCL miscompiles barriers in a
// branch.
FUNCTION index_t take_pivot(index_t k, index_t width, global const scalar *offers,
                            local candidate *all, local scalar *pivot, WAITING) {
  const index_t item = get_local_id(0);
  candidate best = {-1, NO_INDEX, 0};
  for (index_t group = item; k < width && group < get_num_groups(0); group += GROUP) {
    volatile global const scalar *offer = OFFER(k, group);
    scalar position = offer[POSITION];
    const real size = real_part(await(offer + SIZE, patience, alarm));
    if (is_unwritten(position)) position = await(offer + POSITION, patience, alarm);
    best = better(best, (candidate){size, convert_uint_sat(real_part(position)), group});
  }
  best = best_of_group(best, all);
  if (item >= k && item < width)
    pivot[item] = await(OFFER(k, best.owner) + HEADER + item, patience, alarm);
  barrier(CLK_LOCAL_MEM_FENCE);
  return best.position;
}

FUNCTION void make_offer(index_t k, index_t width, candidate own, local scalar (*tile)[GROUP + 1],
                         local candidate *all, volatile global scalar *offers) {
  const index_t item = get_local_id(0);
  const candidate best = best_of_group(own, all);
  volatile global scalar *offer = OFFER(k, get_group_id(0));
  if (item == 0 && k < width) offer[SIZE] = from_real(best.size);
  if (item == 0 && k < width) offer[POSITION] = from_real(best.position);
  if (item >= k && item < width) offer[HEADER + item] = never_all_ones(tile[item][best.owner]);
  barrier(CLK_GLOBAL_MEM_FENCE);
}

KERNEL void factor_panel(index_t rows, index_t width, DENSE(a), index_t first_step,
                         index_t end_step, global index_t *positions, global scalar *offers,
                         global uint2 *moves, global uint *is_singular, WAITING) {
  local scalar tile[WIDTH][GROUP + 1], pivot[WIDTH];
  local candidate all[GROUP + FINALISTS];
  const index_t item = get_local_id(0), row = get_global_id(0),
                first_column = max(first_step, 1u) - 1;
  index_t position = first_step > 0 && row < rows ? positions[row] : row;
  for (index_t j = first_column; j < width; j++) tile[j][item] = row < rows ? AT(a, row, j) : ZERO;

  for (index_t step = first_step; step < end_step; step++) {
    const index_t k = step - 1, chosen = take_pivot(k, width, offers, all, pivot, patience, alarm);
    if (step > 0) {
      position = position == chosen ? k : position == k ? chosen : position;
      if (row == 0 && is_zero(pivot[k])) *is_singular = 1;
      if (position > k && !is_zero(pivot[k])) {
        const scalar multiplier = tile[k][item] = over(tile[k][item], pivot[k]);
#pragma unroll 4
        for (index_t j = step; j < width; j++)
          tile[j][item] = less_product(tile[j][item], multiplier, pivot[j]);
      }
    }
    const bool competes = step < width && row < rows && position >= step;
    make_offer(step, width, (candidate){competes ? size_of(tile[step][item]) : -1, position, item},
               tile, all, offers);
  }

  if (row >= rows) return;
  positions[row] = position;
  for (index_t j = first_column; j < width; j++) AT(a, row, j) = tile[j][item];
  // Only the pivots move, and the rows that they displace.
  if (end_step > width && position < width) moves[position] = (uint2)(row, position);
  if (end_step > width && row < width)
    moves[width + row] = (uint2)(row, position < width ? row : position);
}
