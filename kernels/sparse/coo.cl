typedef struct {
  long rows, first_row, own_rows;
  long columns, first_column, own_columns;
  int refuses_negative, refuses_foreign_rows;
} frame_t;

#define LIST index_t count, index_t index_bytes, global const int *rows, global const int *columns
#define ENTRY(k)                                                                                   \
  (long2)(load_index(rows, index_bytes, k), columns ? load_index(columns, index_bytes, k) : 0)

FUNCTION long load_index(global const int *indices, index_t bytes, index_t k) {
  return bytes == 8 ? ((global const long *)indices)[k] : indices[k];
}

FUNCTION bool is_negative(long2 entry) {
  return entry.x < 0 || entry.y < 0;
}

FUNCTION bool is_within(long index, long first, long count) {
  return index >= first && index - first < count;
}

FUNCTION bool is_foreign(frame_t frame, long2 entry) {
  return !is_negative(entry) && !is_within(entry.x, frame.first_row, frame.own_rows);
}

KERNEL void find_fault(frame_t frame, LIST, global index_t *first) {
  const index_t k = get_global_id(0);
  if (k >= count) return;
  const long2 entry = ENTRY(k);
  const bool is_beyond = entry.x >= frame.rows || entry.y >= frame.columns;
  if (is_negative(entry) ? frame.refuses_negative
                         : is_beyond || (frame.refuses_foreign_rows && is_foreign(frame, entry)))
    atomic_min(first, k);
}

KERNEL void mark_foreign(frame_t frame, LIST, global uint *marks) {
  const index_t k = get_global_id(0);
  if (k < count) marks[k] = is_foreign(frame, ENTRY(k));
}

KERNEL void pick_indices(index_t count, global const index_t *places, index_t index_bytes,
                         global const int *indices, global long *picked) {
  const index_t k = get_global_id(0);
  if (k < count) picked[k] = load_index(indices, index_bytes, places[k]);
}

KERNEL void make_keys(frame_t frame, LIST, index_t lines, index_t shift, index_t at,
                      global ulong *keys) {
  const index_t k = get_global_id(0);
  if (k >= count) return;
  const long2 entry = ENTRY(k);
  const bool is_own = is_within(entry.y, frame.first_column, frame.own_columns);
  const ulong line = entry.x - frame.first_row + (is_own ? 0 : frame.own_rows);
  const bool is_left_out = is_negative(entry) || is_foreign(frame, entry);
  keys[at + k] = is_left_out ? (ulong)lines << shift : line << shift | entry.y;
}

KERNEL void extract_columns(frame_t frame, index_t first, index_t count, global const ulong *keys,
                            global const index_t *chosen, index_t shift, index_t is_own,
                            index_t index_bytes, global int *columns) {
  const index_t k = get_global_id(0);
  if (k >= count) return;
  const long column =
      (keys[chosen[first + k]] & ((1ul << shift) - 1)) - (is_own ? frame.first_column : 0);
  if (index_bytes == 8)
    ((global long *)columns)[k] = column;
  else
    columns[k] = column;
}
