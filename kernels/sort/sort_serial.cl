// The sort's shape for a CPU: one work-item takes a whole tile, which is a run too.
#include "kernels/sort/sort_keys.cl"

#define FOR_EACH_KEY(i)                                                                            \
  for (index_t i = get_group_id(0) * TILE, end = min(count, i + TILE); i < end; i++)

KERNEL void count_digits(PASS) {
  index_t counts[DIGITS] = {0};
  FOR_EACH_KEY (i) counts[DIGIT(keys[i])]++;
  for (index_t digit = 0; digit < DIGITS; digit++) OF_RUN(get_group_id(0), digit) = counts[digit];
}

KERNEL void move_keys(PASS, MOVED) {
  index_t next[DIGITS];
  for (index_t digit = 0; digit < DIGITS; digit++) next[digit] = OF_RUN(get_group_id(0), digit);
  FOR_EACH_KEY (i) {
    const index_t place = next[DIGIT(keys[i])]++;
    new_keys[place] = keys[i];
    if (VALUE_BYTES) new_values[place] = values ? values[i] : i;
  }
}
