#include "kernels/sparse/csr_arguments.cl"

KERNEL void get_diagonal(CSR_PATTERN, global const scalar *value, VECTOR(diagonal)) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  const index_t end = row_start[row + 1];
  index_t k = row_start[row];
  while (k < end && column[k] != row) k++;
  diagonal[diagonal_offset + row] = k < end ? value[k] : ZERO;
}
