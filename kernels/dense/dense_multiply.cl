#include "kernels/dense/dense_arguments.cl"

// A group takes a few rows, and shares out each one's columns among its work-items.
KERNEL void multiply(index_t rows, index_t columns, index_t rows_a_group, index_t conjugates,
                     DENSE(a), VECTOR(x), VECTOR(addend), VECTOR(z)) {
  local scalar sums[FULL_GROUP];
  const index_t own = get_local_id(0), row = get_group_id(0) * rows_a_group + own % rows_a_group;
  FOR_EACH_TURN (item) {
    scalar sum = ZERO;
    for (index_t j = item / rows_a_group; row < rows && j < columns; j += FULL_GROUP / rows_a_group)
      sum += times(conjugates ? conjugate(AT(a, row, j)) : AT(a, row, j), x[x_offset + j]);
    sums[item] = sum;
  }
  for (index_t reach = FULL_GROUP / 2; reach >= rows_a_group; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_TURN (item)
      if (item < reach) sums[item] += sums[item + reach];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own < rows_a_group && row < rows)
    z[z_offset + row] = (addend ? addend[addend_offset + row] : ZERO) + sums[own];
}
