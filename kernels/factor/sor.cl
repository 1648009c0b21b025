#include "kernels/factor/factor_arguments.cl"

KERNEL void invert_diagonal(SPLIT, global const scalar *value, scalar omega, scalar shift,
                            global scalar *scale, global uint *is_singular) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  const scalar diagonal = shift + value[PART_BEGIN(row)];
  if (is_zero(diagonal)) atomic_or(is_singular, 1);
  scale[row] = over(omega, diagonal);
}

KERNEL void add_multiple(index_t rows, scalar factor, VECTOR(x), VECTOR(y)) {
  const index_t row = get_global_id(0);
  if (row < rows) y[y_offset + row] += real_part(factor) * x[x_offset + row];
}
