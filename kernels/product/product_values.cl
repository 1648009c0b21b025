#include "kernels/product/job_arguments.cl"

#define LENGTH(m, row) (m##_start[(row) + 1] - m##_start[row])
#define TILE_OF(m, row, k, height, width)                                                          \
  tile_at(m##_value, m##_start[row] - m##_first, (k)-m##_start[row], LENGTH(m, row), height, width)

// These say which rows of C are left to scatter_terms(). A row with at most `longest` entries, or
// whose row of A has fewer than `fewest_terms`, is taken by gather_terms() or accumulate_rows().
#define SHARE index_t longest, index_t fewest_terms
#define IS_SCATTERED(row) (LENGTH(a, row) >= fewest_terms && LENGTH(c, row) > longest)

typedef struct {
  global scalar *corner;
  size_t row_step;
} tile;

FUNCTION tile tile_at(global scalar *value, size_t start, size_t along, size_t length,
                      index_t height, index_t width) {
  const tile found = {value + (start * height + along) * width, length * width};
  return found;
}

// A work-item has the sums of SLAT columns of a tile at a time. All of a wide tile would take so
// many registers that too few work-items ran to hide the searches.
#define SLATS (WIDTH / SLAT)

FUNCTION tile slat_of(tile whole, index_t slat) {
  whole.corner += slat * SLAT;
  return whole;
}

FUNCTION void load(scalar sums[HEIGHT * SLAT], tile c, bool is_there) {
  UNROLLED_FOR (e, HEIGHT * SLAT)
    sums[e] = is_there ? c.corner[e / SLAT * c.row_step + e % SLAT] : ZERO;
}

FUNCTION void store(const scalar sums[HEIGHT * SLAT], tile c) {
  UNROLLED_FOR (e, HEIGHT * SLAT) c.corner[e / SLAT * c.row_step + e % SLAT] = sums[e];
}

FUNCTION void add_product(scalar sums[HEIGHT * SLAT], tile a, tile b) {
  UNROLLED_FOR (d, DEPTH)
    UNROLLED_FOR (e, HEIGHT * SLAT)
      sums[e] += times(a.corner[e / SLAT * a.row_step + d], b.corner[d * b.row_step + e % SLAT]);
}

// A work-item takes one slat of a tile of C, and looks its terms up.
KERNEL void gather_terms(JOB, SHARE, index_t tiles) {
  if (get_global_id(0) / SLATS >= tiles) return;
  const index_t place = c_first + get_global_id(0) / SLATS, slat = get_global_id(0) % SLATS;
  const index_t row = first_row + row_of_entry(rows, c_start + first_row, place);
  const index_t wanted = c_column[place];
  const uint2 terms = TERMS_OF(row);
  if (IS_SCATTERED(row) || (first_inner && terms.x == terms.y)) return;
  const tile c = slat_of(TILE_OF(c, row, place, HEIGHT, WIDTH), slat);
  scalar sums[HEIGHT * SLAT];
  load(sums, c, first_inner);
  for (index_t k = terms.x; k < terms.y; k++) {
    const index_t inner = a_column[k], end = b_start[inner + 1];
    const index_t j = find_column(b_column, b_start[inner], end, wanted);
    if (j < end && b_column[j] == wanted)
      add_product(sums, TILE_OF(a, row, k, HEIGHT, DEPTH),
                  slat_of(TILE_OF(b, inner, j, DEPTH, WIDTH), slat));
  }
  store(sums, c);
}

// A group takes one row of C at a time, and adds one row of B to it between barriers.
KERNEL void scatter_terms(JOB, SHARE, index_t rows_a_group) {
  const index_t first = get_group_id(0) * rows_a_group, item = get_local_id(0);
  scalar sums[HEIGHT * SLAT];
  for (index_t row = first_row + first; row < first_row + min(rows, first + rows_a_group); row++) {
    const bool is_taken = IS_SCATTERED(row);
    const uint2 terms = is_taken ? TERMS_OF(row) : (uint2)(0);
    const index_t begin = c_start[row], end = c_start[row + 1];
    for (index_t place = begin + item; is_taken && !first_inner && place < end; place += GROUP) {
      const tile c = TILE_OF(c, row, place, HEIGHT, WIDTH);
      load(sums, c, false);
      UNROLLED_FOR (slat, SLATS) store(sums, slat_of(c, slat));
    }
    for (index_t k = terms.x; k < terms.y; k++) {
      const index_t inner = a_column[k];
      if (GROUP > 1) barrier(CLK_GLOBAL_MEM_FENCE);
      for (index_t j = b_start[inner] + item, place = end; j < b_start[inner + 1]; j += GROUP) {
        place += GROUP; // where the next column often is
        if (place >= end || c_column[place] != b_column[j])
          place = find_column(c_column, begin, end, b_column[j]);
        UNROLLED_FOR (slat, SLATS) {
          const tile c = slat_of(TILE_OF(c, row, place, HEIGHT, WIDTH), slat);
          load(sums, c, true);
          add_product(sums, TILE_OF(a, row, k, HEIGHT, DEPTH),
                      slat_of(TILE_OF(b, inner, j, DEPTH, WIDTH), slat));
          store(sums, c);
        }
      }
    }
  }
}
