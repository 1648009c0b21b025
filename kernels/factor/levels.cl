#include "kernels/factor/factor_arguments.cl"

// The order within the queue depends on timing, but a row's level does not.
#define FRONT                                                                                      \
  global index_t *unmet, global index_t *queue, global index_t *sizes, global index_t *level_of
#define LANES 8 // for each row of a level

KERNEL void find_first_level(SPLIT, FRONT) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  unmet[row] = PART_END(row) - PART_BEGIN(row);
  level_of[row] = 0;
  if (unmet[row] == 0) queue[atomic_inc(&sizes[0])] = row;
}

// The part is that of the transpose, which lists the rows that depend on each row.
KERNEL void find_next_level(SPLIT, FRONT, global index_t *starts, index_t level) {
  const index_t begin = starts[level], size = sizes[level], end = begin + size;
  if (get_global_id(0) == 0) starts[level + 1] = end;
  for (size_t task = get_global_id(0); task < (size_t)size * LANES; task += get_global_size(0)) {
    const index_t row = queue[begin + task / LANES], last = PART_END(row);
    for (index_t k = PART_BEGIN(row) + task % LANES; k < last; k += LANES) {
      const index_t dependent = column[k];
      if (atomic_dec(&unmet[dependent]) != 1) continue;
      level_of[dependent] = level + 1;
      queue[end + atomic_inc(&sizes[level + 1])] = dependent;
    }
  }
}

KERNEL void count_levels_in_order(SPLIT, global index_t *level_of, global index_t *count) {
  index_t most = 0;
  for (index_t i = 0; i < rows; i++) {
    const index_t row = part == LOWER ? i : rows - 1 - i, end = PART_END(row);
    index_t level = 0;
    for (index_t k = PART_BEGIN(row); k < end; k++) level = max(level, level_of[column[k]] + 1);
    level_of[row] = level;
    most = max(most, level + 1);
  }
  *count = most;
}
