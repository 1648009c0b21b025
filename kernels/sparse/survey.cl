enum { LONGEST, FILLED, BROKEN_BLOCKS, FINDINGS };

// Whether the row comes in runs of `block` consecutive columns, and repeats the first row of its
// block of rows.
FUNCTION bool fits_blocks(CSR_PATTERN, index_t row, index_t block) {
  const index_t start = row_start[row], length = row_start[row + 1] - start;
  const index_t leader = row - row % block, leader_start = row_start[leader];
  if (rows % block || length % block || length != row_start[leader + 1] - leader_start)
    return false;
  for (index_t run = 0; run < length; run += block)
    for (index_t k = 0; k < block; k++)
      if (column[start + run + k] != column[leader_start + run] + k) return false;
  return true;
}

// These atomics are on integers, so their order does not show.
KERNEL void survey_rows(CSR_PATTERN, index_t largest_block, global uint *findings) {
  local uint of_group[FINDINGS];
  const index_t row = get_global_id(0);
  if (get_local_id(0) == 0) of_group[LONGEST] = of_group[FILLED] = of_group[BROKEN_BLOCKS] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (row < rows) {
    const index_t length = row_start[row + 1] - row_start[row];
    uint broken = 0;
    for (index_t block = 2; block <= largest_block; block++)
      if (!fits_blocks(rows, row_start, column, row, block)) broken |= 1u << block;
    atomic_max(&of_group[LONGEST], length);
    atomic_add(&of_group[FILLED], length > 0 ? 1u : 0u);
    atomic_or(&of_group[BROKEN_BLOCKS], broken);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    atomic_max(&findings[LONGEST], of_group[LONGEST]);
    atomic_add(&findings[FILLED], of_group[FILLED]);
    atomic_or(&findings[BROKEN_BLOCKS], of_group[BROKEN_BLOCKS]);
  }
}

KERNEL void mark_filled_rows(CSR_PATTERN, global uint *marks) {
  const index_t row = get_global_id(0);
  if (row < rows) marks[row] = row_start[row + 1] > row_start[row];
}
