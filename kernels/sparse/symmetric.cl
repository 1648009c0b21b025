#include "kernels/sparse/csr_arguments.cl"

// An entry below the diagonal is left out, by a negative row.
KERNEL void list_mirrored(CSR_PATTERN, index_t entries, global int2 *new_rows,
                          global int2 *new_columns) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const int i = row_of_entry(rows, row_start, k), j = column[k];
  new_rows[k] = j >= i ? (int2)(i, j) : (int2)(-1);
  new_columns[k] = (int2)(j, i);
}
