#include "kernels/sparse/csr_arguments.cl"

// Of the diagonal entry. A pivot of rounding errors that is kept does little harm, as it only adds
// a null vector to the solution; a true one that is dropped slows the solver down.
#define LOST_PIVOT (DOUBLE ? 1e-11f : 1e-5f)

// Rounding grows from level to level. A pivot of the wrong sign would make the cycle indefinite, so
// a larger one of those is dropped too.
#define LOST_PIVOT_OF_WRONG_SIGN (DOUBLE ? 1e-6f : 1e-3f)

KERNEL void make_dense(CSR_PATTERN, global const scalar *value, global scalar *dense,
                       global scalar *diagonal) {
  const index_t e = get_global_id(0), i = e / rows, j = e % rows;
  if (i >= rows) return;
  dense[e] = entry_or_zero(row_start, column, value, i, j);
  if (i == j) diagonal[i] = dense[e];
}

KERNEL void eliminate(index_t n, index_t k, global const scalar *diagonal,
                      global const scalar *from, global scalar *to) {
  const index_t e = get_global_id(0), i = e / n, j = e % n;
  if (i >= n) return;
  const scalar pivot = from[k * n + k], rest = i == k || j == k ? ZERO : from[e];
  const scalar left = i == k ? -ONE : from[i * n + k], right = j == k ? ONE : from[k * n + j];
  const bool has_wrong_sign = real_part(times(pivot, conjugate(diagonal[k]))) < 0;
  const bool is_lost =
      magnitude(pivot) <=
      (has_wrong_sign ? LOST_PIVOT_OF_WRONG_SIGN : LOST_PIVOT) * magnitude(diagonal[k]);
  to[e] = is_lost ? rest : rest - over(times(left, right), pivot);
}
