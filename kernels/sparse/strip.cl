#include "kernels/sparse/csr_arguments.cl"

// A row of the strip has `lower` entries of the other block, then those of the own block, and then
// the rest of the other's.
#define PARTS                                                                                      \
  index_t rows, global index_t *row_start, global index_t *column, index_t lanes, index_t below,   \
      index_t own, global index_t *own_start, global index_t *own_column,                          \
      global index_t *other_start, global index_t *other_column

typedef struct {
  index_t start, length, lower, own_start, own_length, other_start;
} row_parts;

FUNCTION row_parts parts_of_strip(CSR_PATTERN, index_t row, index_t below,
                                  global const index_t *own_start) {
  const index_t start = row_start[row], end = row_start[row + 1];
  const row_parts parts = {start,
                           end - start,
                           find_column(column, start, end, below) - start,
                           own_start[row],
                           own_start[row + 1] - own_start[row],
                           start - own_start[row]};
  return parts;
}

FUNCTION bool is_own(row_parts parts, index_t along) {
  return along - parts.lower < parts.own_length;
}

FUNCTION index_t place_in_block(row_parts parts, index_t along) {
  if (is_own(parts, along)) return parts.own_start + along - parts.lower;
  return parts.other_start + along - (along < parts.lower ? 0 : parts.own_length);
}

KERNEL void join_rows(PARTS) {
  const index_t row = ROW_OF_LANE;
  if (row > rows) return;
  row_parts parts = {.own_start = own_start[row], .other_start = other_start[row]};
  parts.start = parts.own_start + parts.other_start;
  if (LANE == 0) row_start[row] = parts.start;
  if (row == rows) return;
  const index_t other_end = other_start[row + 1];
  parts.lower = find_column(other_column, parts.other_start, other_end, below) - parts.other_start;
  parts.own_length = own_start[row + 1] - parts.own_start;
  parts.length = parts.own_length + other_end - parts.other_start;
  for (index_t along = LANE; along < parts.length; along += lanes) {
    const index_t place = place_in_block(parts, along);
    column[parts.start + along] = is_own(parts, along)
                                      ? own_column[place] + below
                                      : other_column[place] + (along < parts.lower ? 0 : own);
  }
}

KERNEL void count_own(CSR_PATTERN, index_t below, index_t own, global index_t *counts) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  const index_t start = row_start[row], end = row_start[row + 1];
  counts[row] =
      find_column(column, start, end, below + own) - find_column(column, start, end, below);
}

KERNEL void split_rows(PARTS) {
  const index_t row = ROW_OF_LANE;
  if (row > rows) return;
  if (LANE == 0) other_start[row] = row_start[row] - own_start[row];
  if (row == rows) return;
  const row_parts parts = parts_of_strip(rows, row_start, column, row, below, own_start);
  for (index_t along = LANE; along < parts.length; along += lanes) {
    const index_t place = place_in_block(parts, along), j = column[parts.start + along];
    if (is_own(parts, along))
      own_column[place] = j - below;
    else
      other_column[place] = j < below ? j : j - own;
  }
}

KERNEL void move_values(PARTS, global scalar *value, global scalar *own_value,
                        global scalar *other_value, index_t joins) {
  const index_t row = ROW_OF_LANE;
  if (row >= rows) return;
  const row_parts parts = parts_of_strip(rows, row_start, column, row, below, own_start);
  for (index_t along = LANE; along < parts.length; along += lanes) {
    global scalar *in_block =
        (is_own(parts, along) ? own_value : other_value) + place_in_block(parts, along);
    if (joins)
      value[parts.start + along] = *in_block;
    else
      *in_block = value[parts.start + along];
  }
}
