// Triangular solves: x = keep old + scale (b - T x), row by row. The kernels' leading parameters
// are the fields of ocl_triangle and of ocl_sweep, in triangle.h and sweep_operands.h:
//
//   row_at            the row at each place, or NO_INDEX for padding
//   slice_start       the first slot of each slice; a slot holds one entry of each of its rows
//   input, value      for each entry, the place whose result it needs, and its coefficient
//   solved            the results by place, which later rows read
//   b, old, x         the right-hand side, the previous iterate (may be null) and the solution
//   keep, scale       the weight of `old`, and a factor for each row (may be null)
//   b_order, x_order  the entry of b, and of x, that belongs to each row (may be null)
#include "kernels/factor/awaiting.cl"

#define CHUNK (SLICE > 1 ? 8 : 1)

// Solves the row at `place`. It loads whatever does not depend on other rows first. If it `waits`,
// it polls for its inputs; if not, they must all have been solved.
FUNCTION void solve_row(index_t place, global const index_t *row_at,
                        global const index_t *slice_start, global const index_t *input,
                        global const scalar *value, global scalar *solved, VECTOR(b), VECTOR(old),
                        VECTOR(x), scalar keep, global const scalar *scale,
                        global const index_t *b_order, global const index_t *x_order, bool waits,
                        WAITING) {
  const index_t row = row_at[place];
  if (row == NO_INDEX) return;
  const long begin = slice_start[place / SLICE], end = slice_start[place / SLICE + 1];
  const index_t target = x_offset + (x_order ? x_order[row] : row);
  const scalar factor = scale ? scale[row] : ONE,
               kept = old ? real_part(keep) * old[old_offset + row] : ZERO;
  scalar sum = b[b_offset + (b_order ? b_order[row] : row)];
  for (long first = end - (end - begin + CHUNK - 1) / CHUNK * CHUNK; first < end; first += CHUNK) {
    index_t from[CHUNK];
    scalar weight[CHUNK], known[CHUNK];
    UNROLLED_FOR (u, CHUNK) {
      const long at = (first + u) * SLICE + place % SLICE;
      from[u] = first + u >= begin ? input[at] : NO_INDEX;
      weight[u] = first + u >= begin ? value[at] : ZERO;
    }
    UNROLLED_FOR (u, CHUNK) known[u] = !waits && from[u] != NO_INDEX ? solved[from[u]] : ZERO;
    if (waits) await_all(known, from, CHUNK, NO_INDEX, solved, patience, alarm);
    UNROLLED_FOR (u, CHUNK) sum -= times(weight[u], known[u]);
  }
  if (scale) sum = times(sum, factor);
  if (old) sum = kept + sum;
  sum = never_all_ones(sum);
  publish(solved + place, sum);
  x[target] = sum;
}

// Level scheduling: solves the levels from `first` up to `end`. A barrier orders only one group, so
// a launch for more than one level must have a single group.
KERNEL void solve_levels(global const index_t *row_at, global const index_t *slice_start,
                         global const index_t *input, global const scalar *value,
                         global scalar *solved, VECTOR(b), VECTOR(old), VECTOR(x), scalar keep,
                         global const scalar *scale, global const index_t *b_order,
                         global const index_t *x_order, global const index_t *level_start,
                         index_t first, index_t end) {
  for (index_t level = first; level < end; level++) {
    const index_t last = level_start[level + 1];
    for (index_t place = level_start[level] + get_global_id(0); place < last;
         place += get_global_size(0))
      solve_row(place, row_at, slice_start, input, value, solved, b, b_offset, old, old_offset, x,
                x_offset, keep, scale, b_order, x_order, false, 0, 0);
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

// The sync-free solve, in one launch; see triangle.h.
// Groups draw tickets for runs of places, so the rows that one waits for belong to groups that have
// started. A slice has no dependence within it, so the work-items of a warp never wait for each
// other.
KERNEL void solve_waiting(global const index_t *row_at, global const index_t *slice_start,
                          global const index_t *input, global const scalar *value,
                          global scalar *solved, VECTOR(b), VECTOR(old), VECTOR(x), scalar keep,
                          global const scalar *scale, global const index_t *b_order,
                          global const index_t *x_order, index_t places, WAITING) {
  local index_t ticket;
  for (;;) {
    if (get_local_id(0) == 0) ticket = atomic_inc((global index_t *)(solved + places)) + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    const index_t first = ticket * GROUP, place = first + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first >= places) return;
    if (place < places)
      solve_row(place, row_at, slice_start, input, value, solved, b, b_offset, old, old_offset, x,
                x_offset, keep, scale, b_order, x_order, true, patience, alarm);
  }
}
