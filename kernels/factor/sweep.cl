#define SWEEP                                                                                      \
  global const index_t *row_at, global const index_t *slice_start, global const index_t *input,    \
      global const scalar *value, global scalar *solved, VECTOR(b), VECTOR(old), VECTOR(x),        \
      scalar keep, global const scalar *scale, global const index_t *b_order,                      \
      global const index_t *x_order
#define THE_SWEEP                                                                                  \
  row_at, slice_start, input, value, solved, b, b_offset, old, old_offset, x, x_offset, keep,      \
      scale, b_order, x_order

#define CHUNK (SLICE > 1 ? 8 : 1)

// Looks at all that are missing together, so that a row waits only as long as for its last input.
FUNCTION void await_all(scalar known[CHUNK], const index_t from[CHUNK],
                        volatile global const scalar *solved, WAITING) {
  bool is_missing = true;
  for (uint look = 0; is_missing && look <= patience; look++) {
    UNROLLED_FOR (u, CHUNK)
      if (from[u] != NO_INDEX && (look == 0 || is_unwritten(known[u]))) known[u] = solved[from[u]];
    is_missing = false;
    UNROLLED_FOR (u, CHUNK) is_missing |= is_unwritten(known[u]);
  }
  if (is_missing) *alarm = 1;
}

// Whatever does not depend on other rows is loaded before them. Unless it `waits`, all are solved.
FUNCTION void solve_row(index_t place, SWEEP, bool waits, WAITING) {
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
    if (waits) await_all(known, from, solved, patience, alarm);
    UNROLLED_FOR (u, CHUNK) sum -= times(weight[u], known[u]);
  }
  if (scale) sum = times(sum, factor);
  if (old) sum = kept + sum;
  *(volatile global scalar *)(solved + place) = sum = never_all_ones(sum);
  x[target] = sum;
}

// More than one level takes a single group.
KERNEL void solve_levels(SWEEP, global const index_t *level_start, index_t first, index_t end) {
  for (index_t level = first; level < end; level++) {
    const index_t last = level_start[level + 1];
    for (index_t place = level_start[level] + get_global_id(0); place < last;
         place += get_global_size(0))
      solve_row(place, THE_SWEEP, false, 0, 0);
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

// Groups draw tickets for runs of places, so the rows that one waits for belong to groups that have
// started. A slice has no dependence within it, so the work-items of a warp never wait for each
// other.
KERNEL void solve_waiting(SWEEP, index_t places, WAITING) {
  local index_t ticket;
  for (;;) {
    if (get_local_id(0) == 0) ticket = atomic_inc((global index_t *)(solved + places)) + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    const index_t first = ticket * GROUP, place = first + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first >= places) return;
    if (place < places) solve_row(place, THE_SWEEP, true, patience, alarm);
  }
}
