#include "kernels/dense/dense_arguments.cl"

// A triangle of at most STEP rows. A work-item takes one entry of B.
KERNEL void solve_lower(index_t n, index_t columns, index_t has_unit_diagonal, DENSE(l), DENSE(b)) {
  local scalar triangle[STEP][STEP], solved[GROUP];
  const index_t item = get_local_id(0), i = item % STEP, j = get_global_id(0) / STEP;
  const bool is_live = i < n && j < columns;
  for (index_t k = item / STEP; k <= i && i < n; k += GROUP / STEP) triangle[k][i] = AT(l, i, k);
  scalar own = is_live ? AT(b, i, j) : ZERO;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (index_t k = 0; k < n; k++) {
    if (i == k) solved[item] = own = has_unit_diagonal ? own : over(own, triangle[k][k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i > k && i < n) own = less_product(own, triangle[k][i], solved[item - i + k]);
  }
  if (is_live) AT(b, i, j) = own;
}
