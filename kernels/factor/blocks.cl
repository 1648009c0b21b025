#include "kernels/factor/factor_arguments.cl"

KERNEL void measure_blocks(index_t blocks, global index_t *rows, global index_t *entries,
                           global const index_t *sizes, index_t size) {
  const index_t block = get_global_id(0);
  if (block >= blocks) return;
  rows[block] = sizes ? sizes[block] : size;
  entries[block] = convert_uint_sat((ulong)rows[block] * rows[block]);
}

FUNCTION void swap_lines(global scalar *a, global scalar *b, index_t count, index_t stride) {
  for (index_t i = 0; i < count * stride; i += stride) {
    const scalar old = a[i];
    a[i] = b[i];
    b[i] = old;
  }
}

// A step of Gauss-Jordan elimination in place, which leaves the inverse's column k in that of `a`.
FUNCTION void eliminate(global scalar *a, index_t n, index_t k) {
  const scalar reciprocal = over(ONE, a[k * n + k]);
  a[k * n + k] = ONE;
  for (index_t j = 0; j < n; j++) a[k * n + j] = times(a[k * n + j], reciprocal);
  for (index_t i = 0; i < n; i++) {
    if (i == k) continue;
    const scalar factor = a[i * n + k];
    a[i * n + k] = ZERO;
    for (index_t j = 0; j < n; j++) a[i * n + j] -= times(factor, a[k * n + j]);
  }
}

// A pivot is suspect if it is tiny beside what its row began with, as rounding may have hidden a
// zero.
KERNEL void invert_blocks(BLOCKS, CSR_PATTERN, global const scalar *value, global scalar *inverse,
                          global index_t *pivots, global uint *is_singular) {
  const index_t block = get_global_id(0);
  if (block >= blocks) return;
  const index_t first = block_start[block], n = block_start[block + 1] - first;
  global scalar *a = inverse + block_offset[block];
  real least_row = INFINITY;
  for (index_t i = 0; i < n; i++) {
    real largest = 0;
    for (index_t j = 0; j < n; j++) {
      a[i * n + j] = entry_or_zero(row_start, column, value, first + i, first + j);
      largest = fmax(largest, magnitude(a[i * n + j]));
    }
    least_row = fmin(least_row, largest);
  }
  for (index_t k = 0; k < n; k++) {
    index_t pivot = k;
    for (index_t i = k + 1; i < n; i++)
      if (magnitude(a[i * n + k]) > magnitude(a[pivot * n + k])) pivot = i;
    if (magnitude(a[pivot * n + k]) <= 100 * EPSILON * (n > 1 ? least_row : 1))
      atomic_or(is_singular, 1);
    pivots[first + k] = pivot;
    swap_lines(a + k * n, a + pivot * n, n, 1);
    eliminate(a, n, k);
  }
  for (index_t k = n; k-- > 0;) swap_lines(a + k, a + pivots[first + k], n, n);
}

// Blocks are mostly of one size, so the first guess is usually right.
FUNCTION index_t block_of_row(BLOCKS, index_t rows, index_t row) {
  const index_t guess = min(row / (rows / blocks + (rows < blocks)), blocks - 1);
  return block_start[guess] <= row && row < block_start[guess + 1] ? guess : BLOCK_OF(row);
}

KERNEL void apply_blocks(BLOCKS, index_t rows, global const scalar *inverse, index_t transposes,
                         VECTOR(x), VECTOR(y)) {
  const index_t row = get_global_id(0);
  if (row >= rows) return;
  const index_t block = block_of_row(blocks, block_start, block_offset, rows, row);
  const index_t first = block_start[block], n = block_start[block + 1] - first, i = row - first;
  global const scalar *a = inverse + block_offset[block];
  scalar sum = ZERO;
  for (index_t j = 0; j < n; j++)
    sum += times(a[transposes ? j * n + i : i * n + j], x[x_offset + first + j]);
  y[y_offset + row] = sum;
}

KERNEL void scale_rows(BLOCKS, CSR_PATTERN, index_t entries, global const scalar *inverse,
                       global const scalar *value, global scalar *scaled) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const index_t row = row_of_entry(rows, row_start, k), along = k - row_start[row];
  const index_t block = block_of_row(blocks, block_start, block_offset, rows, row);
  const index_t first = block_start[block], n = block_start[block + 1] - first;
  global const scalar *a = inverse + block_offset[block] + (row - first) * n;
  scalar sum = ZERO;
  for (index_t j = 0; j < n; j++) sum += times(a[j], value[row_start[first + j] + along]);
  scaled[k] = sum;
}
