#define SORTED                                                                                     \
  index_t count, index_t key_bytes, global const uint *keys, global const index_t *chosen
#define KEY(i) load_integer(keys, key_bytes, chosen ? chosen[i] : (i))

FUNCTION ulong load_integer(global const uint *integers, index_t bytes, index_t i) {
  return bytes == 8 ? ((global const ulong *)integers)[i] : integers[i];
}

KERNEL void mark_runs(SORTED, global uint *marks) {
  const index_t i = get_global_id(0);
  if (i < count) marks[i] = i == 0 || KEY(i) != KEY(i - 1);
}

KERNEL void find_numbered_runs(SORTED, index_t shift, index_t runs, global index_t *starts) {
  const index_t run = get_global_id(0);
  if (run > runs) return;
  index_t low = 0, high = count;
  while (low < high) {
    const index_t middle = (low + high) / 2;
    if (KEY(middle) >> shift < run)
      low = middle + 1;
    else
      high = middle;
  }
  starts[run] = low;
}

// The sum starts from its first term, so that a lone negative zero stays one.
KERNEL void sum_runs(index_t first, index_t count, global const index_t *starts,
                     global const index_t *order, index_t leading_count,
                     global const scalar *leading, global const scalar *trailing, index_t adds,
                     VECTOR(sums)) {
  const index_t i = get_global_id(0), run = first + i;
  if (i >= count) return;
  const index_t begin = starts ? starts[run] : run, end = starts ? starts[run + 1] : run + 1;
  scalar sum = ZERO;
  for (index_t k = begin; k < end; k++) {
    const index_t place = order[k];
    const scalar term = place < leading_count ? leading[place] : trailing[place - leading_count];
    sum = k == begin ? term : sum + term;
  }
  sums[sums_offset + i] = adds ? sums[sums_offset + i] + sum : sum;
}
