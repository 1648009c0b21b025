#include "kernels/factor/factor_arguments.cl"

enum { ABSOLUTE, RELATIVE, POSITIVE, MENDED };

// LANES work-items share a row: either one, or the whole group.
#define SYNCHRONIZE()                                                                              \
  if (LANES > 1) barrier(CLK_GLOBAL_MEM_FENCE)

KERNEL void load_entries(CSR_PATTERN, index_t entries, global scalar *value,
                         global const index_t *matrix_start, global const index_t *matrix_column,
                         global const scalar *matrix_value, global const index_t *row_order,
                         global const index_t *column_order, index_t is_symmetric, scalar shift) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  const index_t row = row_of_entry(rows, row_start, k);
  const index_t i = is_symmetric ? min(row, column[k]) : row,
                j = is_symmetric ? max(row, column[k]) : column[k];
  const scalar entry =
      entry_or_zero(matrix_start, matrix_column, matrix_value, row_order ? row_order[i] : i,
                    column_order ? column_order[j] : j);
  value[k] = i == j ? entry + shift : entry;
}

// Subtracts multiples of the finished rows that this one has entries for, from left to right. The
// multipliers are stored last, so that no lane needs to wait while another reads one.
FUNCTION void eliminate_row(SPLIT, global scalar *value, global const scalar *reciprocals,
                            index_t row, index_t lane) {
  const index_t begin = row_start[row], diagonal = bounds[row].x, end = row_start[row + 1];
  for (index_t k = begin; k < diagonal; k++) {
    const index_t above = column[k], last = row_start[above + 1];
    const scalar entry = value[k], multiplier = times(entry, reciprocals[above]);
    for (index_t m = bounds[above].y + lane; m < last && !is_zero(entry); m += LANES) {
      const scalar product = times(multiplier, value[m]);
      const index_t wanted = column[m], at = find_column(column, k + 1, end, wanted);
      if (at < end && column[at] == wanted) value[at] -= product;
    }
    SYNCHRONIZE();
  }
  for (index_t k = begin + lane; k < diagonal; k += LANES)
    if (!is_zero(value[k])) value[k] = times(value[k], reciprocals[column[k]]);
  SYNCHRONIZE();
}

FUNCTION real sum_beside(global const scalar *value, index_t begin, index_t diagonal, index_t end) {
  real sum = 0;
  for (index_t k = begin; k < end; k++) sum += k == diagonal ? 0 : magnitude(value[k]);
  return sum;
}

KERNEL void factor_rows(SPLIT, global scalar *value, global scalar *reciprocals,
                        global const index_t *row_at, index_t begin, index_t end,
                        index_t is_symmetric, index_t test, scalar zero, scalar mend,
                        global uint *is_bad) {
  const index_t lane = get_global_id(0) % LANES;
  for (index_t place = begin + get_global_id(0) / LANES; place < end;
       place += get_global_size(0) / LANES) {
    const index_t row = row_at[place];
    if (row == NO_INDEX) continue;
    eliminate_row(rows, row_start, column, bounds, part, value, reciprocals, row, lane);
    if (lane == 0) {
      const index_t diagonal = bounds[row].x;
      scalar pivot = value[diagonal];
      real limit = real_part(zero);
      if (test == RELATIVE || test == POSITIVE)
        limit *= sum_beside(value, is_symmetric ? diagonal : row_start[row], diagonal,
                            row_start[row + 1]);
      if ((test == POSITIVE ? real_part(pivot) : magnitude(pivot)) <= limit) {
        if (test == MENDED)
          pivot += mend;
        else
          atomic_or(is_bad, 1);
      }
      reciprocals[row] = over(ONE, pivot);
    }
  }
}
