// The pattern is that of A.
#include "kernels/sparse/csr_arguments.cl"

KERNEL void count_terms(CSR_PATTERN, global const index_t *b_start, global uint *terms) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  uint count = 0;
  for (index_t k = row_start[row]; k < row_start[row + 1]; k++)
    count = add_sat(count, b_start[column[k] + 1] - b_start[column[k]]);
  terms[row] = count;
}

// A term's key is its row in the piece, and then its column.
KERNEL void list_terms(CSR_PATTERN, index_t lanes, index_t first_row, index_t end_row,
                       global const index_t *b_start, global const index_t *b_column,
                       global const uint *first_term, index_t shift, global ulong *keys) {
  const index_t row = first_row + ROW_OF_LANE, lane = LANE;
  if (row >= end_row) return;
  const ulong high = (ulong)(row - first_row) << shift;
  keys += first_term[row];
  for (index_t k = row_start[row]; k < row_start[row + 1]; k++) {
    const index_t begin = b_start[column[k]], length = b_start[column[k] + 1] - begin;
    for (index_t j = lane; j < length; j += lanes) keys[j] = high | b_column[begin + j];
    keys += length;
  }
}

// Writes the piece's columns, and its share of the product's row starts.
KERNEL void keep_distinct(index_t count, global const ulong *keys, global const index_t *distinct,
                          index_t shift, global index_t *columns, index_t first_row, index_t rows,
                          global const index_t *start_in_piece, index_t first_entry,
                          global index_t *row_start) {
  const index_t i = get_global_id(0);
  if (i < count) columns[i] = keys[distinct[i]] & ((1ul << shift) - 1);
  if (i <= rows) row_start[first_row + i] = first_entry + start_in_piece[i];
}
