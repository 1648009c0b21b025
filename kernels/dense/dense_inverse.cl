#include "kernels/sparse/csr_arguments.cl"

// A pivot below this share of its diagonal entry is dropped. One of rounding errors that is kept
// does little harm, as it only adds a null vector to the solution; a true one that is dropped slows
// the solver down.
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

#define PIVOTS 8 // as in dense_inverse.c
#define BORDERED (2 * PIVOTS)

// A group takes a tile of PIVOTS x PIVOTS through that many steps from the pivot `first` on. It
// needs the pivots' rows and columns as they change too, so it puts those in front of the tile's.
KERNEL void eliminate(index_t n, index_t first, global const scalar *diagonal,
                      global const scalar *from, global scalar *to) {
  local scalar sides[2][BORDERED * BORDERED];
  const index_t item = get_local_id(0), tiles = (n + PIVOTS - 1) / PIVOTS;
  const index_t top = get_group_id(0) / tiles * PIVOTS,
                left_edge = get_group_id(0) % tiles * PIVOTS;
  const index_t steps = min((index_t)PIVOTS, n - first);
#define INDEX_OF(place, corner) ((place) < PIVOTS ? first + (place) : (corner) + (place)-PIVOTS)
  for (index_t e = item; e < BORDERED * BORDERED; e += GROUP) {
    const index_t i = INDEX_OF(e / BORDERED, top), j = INDEX_OF(e % BORDERED, left_edge);
    sides[0][e] = i < n && j < n ? from[i * n + j] : ZERO;
  }
  for (index_t step = 0; step < steps; step++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    local const scalar *old = sides[step % 2];
    const index_t k = first + step;
    const scalar pivot = old[step * BORDERED + step];
    const bool has_wrong_sign = real_part(times(pivot, conjugate(diagonal[k]))) < 0;
    const bool is_lost =
        magnitude(pivot) <=
        (has_wrong_sign ? LOST_PIVOT_OF_WRONG_SIGN : LOST_PIVOT) * magnitude(diagonal[k]);
    for (index_t e = item; e < BORDERED * BORDERED; e += GROUP) {
      const index_t row = e / BORDERED, column = e % BORDERED;
      const bool in_row = INDEX_OF(row, top) == k, in_column = INDEX_OF(column, left_edge) == k;
      const scalar rest = in_row || in_column ? ZERO : old[e];
      const scalar left = in_row ? -ONE : old[row * BORDERED + step];
      const scalar right = in_column ? ONE : old[step * BORDERED + column];
      sides[1 - step % 2][e] = is_lost ? rest : rest - over(times(left, right), pivot);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (index_t e = item; e < PIVOTS * PIVOTS; e += GROUP) {
    const index_t row = e / PIVOTS, column = e % PIVOTS;
    if (top + row < n && left_edge + column < n)
      to[(top + row) * n + left_edge + column] =
          sides[steps % 2][(PIVOTS + row) * BORDERED + PIVOTS + column];
  }
}
