#include "kernels/factor/tile_batch.cl"

KERNEL void list_tiles(index_t rows, global const index_t *order, global const index_t *tile_of,
                       global index_t *tiles) {
  const index_t i = get_global_id(0);
  if (i < rows) tiles[i] = tile_of[order[i]];
}

// Neighbouring work-items read neighbouring rows from local memory. If their length were a multiple
// of 8, they would crowd into a few banks, so such a row gets an entry of padding.
KERNEL void place_in_tiles(SPLIT, global const index_t *order, global const index_t *position,
                           global index_t *row_at, global index_t *place_of,
                           global index_t *lengths) {
  const index_t place = get_global_id(0);
  if (place >= rows) return;
  const index_t row = order[position[place]], length = PART_END(row) - PART_BEGIN(row);
  row_at[place] = row;
  place_of[row] = place;
  lengths[place] = length + (length && length % 8 == 0);
}

// A work-item cuts a tile into the longest batches that fit. Where a tile's later batches are
// stored depends on timing, but what they hold does not.
KERNEL void cut_batches(index_t tiles, global const index_t *tile_start,
                        global const index_t *entry_start, global const index_t *position,
                        global const index_t *level, global index_t *count, global batch *batches) {
  if (get_global_id(0) >= tiles) return;
  index_t at = get_global_id(0), first = tile_start[at];
  for (const index_t last = tile_start[at + 1]; at != NO_INDEX;) {
    const index_t first_entry = entry_start[first];
    const index_t end = find_column(entry_start, first, min(first + BATCH_ROWS, last) + 1,
                                    first_entry + BATCH_ENTRIES + 1) -
                        1;
    global batch *b = &batches[at];
    b->first = first;
    b->rows = end - first;
    b->first_entry = first_entry;
    b->entries = entry_start[end] - first_entry;
    ulong steps = 0;
    for (index_t from = first, shift = 0; from < end; from += FULL_GROUP, shift += 16) {
      const index_t to = min(from + FULL_GROUP, end);
      steps |= (ulong)(level[position[to - 1]] - level[position[from]] + 1) << shift;
    }
    b->steps = steps;
    b->next = at = end < last ? atomic_inc(count) : NO_INDEX;
    b->unused = 0;
    first = end;
  }
}

// A group describes the rows of a batch.
KERNEL void fill_batches(SPLIT, global const batch *batches, global const index_t *entry_start,
                         global const index_t *position, global const index_t *level,
                         global const index_t *row_at, global const index_t *place_of,
                         global const index_t *rank_of, global index_t *input,
                         global index_t *source, global row_task *tasks) {
  global const batch *b = &batches[get_group_id(0)];
  for (index_t i = get_local_id(0); i < b->rows; i += GROUP) {
    const index_t place = b->first + i, pass_start = place - i % FULL_GROUP, row = row_at[place];
    const index_t begin = entry_start[place], end = entry_start[place + 1];
    const index_t first = end - (PART_END(row) - PART_BEGIN(row));
    index_t waiting = end;
    if (begin < first) input[begin] = source[begin] = NO_INDEX;
    list_by_rank(column, PART_BEGIN(row), PART_END(row), part, rank_of, 1, input + first,
                 source + first);
    for (index_t k = first; k < end; k++) {
      const index_t from = place_of[column[source[k]]];
      input[k] = from;
      if (from >= pass_start) waiting = min(waiting, k);
    }
    const ulong step = level[position[place]] - level[position[pass_start]], base = b->first_entry;
    tasks[place] = (begin - base) << TASK_BEGIN | (waiting - base) << TASK_WAITING |
                   (end - base) << TASK_END | step << TASK_STEP;
  }
}
