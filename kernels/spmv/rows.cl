// `rows` counts the entries of `list`, or all rows if that is null.
#include "kernels/sparse/csr_arguments.cl"

KERNEL void multiply_scalar(CSR_PATTERN, global const scalar *value, global const index_t *list,
                            index_t rows_per_item, PRODUCT_VECTORS) {
  const index_t first = get_global_id(0) * rows_per_item;
  x += x_offset;
  for (index_t i = first; i < min(rows, first + rows_per_item); i++) {
    const index_t row = list ? list[i] : i;
    const size_t end = row_start[row + 1];
    scalar sum = ADDEND(row);
    for (size_t k = row_start[row]; k < end; k++) sum += times(value[k], x[column[k]]);
    z[z_offset + row] = sum;
  }
}

KERNEL void multiply_vector(CSR_PATTERN, global const scalar *value, global const index_t *list,
                            PRODUCT_VECTORS) {
  local scalar sums[GROUP];
  const index_t item = get_local_id(0), lane = item % LANES, i = get_global_id(0) / LANES;
  const index_t row = i < rows && list ? list[i] : i;
  scalar sum = ZERO;
  if (i < rows) {
    const index_t end = row_start[row + 1];
    for (index_t k = row_start[row] + lane; k < end; k += LANES)
      sum += times(value[k], x[x_offset + column[k]]);
  }
  sums[item] = sum;
  for (index_t reach = LANES / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach) sums[item] += sums[item + reach];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < rows && lane == 0) z[z_offset + row] = ADDEND(row) + sums[item];
}
