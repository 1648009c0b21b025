#include "kernels/sparse/csr_arguments.cl"

enum { LONGEST, FILLED, FINDINGS };

// These atomics are on integers, so their order does not show.
KERNEL void survey_rows(CSR_PATTERN, global uint *findings) {
  local uint of_group[FINDINGS];
  const index_t row = get_global_id(0);
  if (get_local_id(0) == 0) of_group[LONGEST] = of_group[FILLED] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (row < rows) {
    const index_t length = row_start[row + 1] - row_start[row];
    atomic_max(&of_group[LONGEST], length);
    atomic_add(&of_group[FILLED], length > 0 ? 1u : 0u);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    atomic_max(&findings[LONGEST], of_group[LONGEST]);
    atomic_add(&findings[FILLED], of_group[FILLED]);
  }
}

KERNEL void mark_filled_rows(CSR_PATTERN, global uint *marks) {
  const index_t row = get_global_id(0);
  if (row < rows) marks[row] = row_start[row + 1] > row_start[row];
}
