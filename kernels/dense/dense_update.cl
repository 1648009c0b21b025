// C -= A B. A group takes a tile of C. It passes slabs of A and B, DEPTH deep, through two stages
// in local memory, and fetches the next while it works on one.
#define TILE (SIDE * SHARE)
#define LOADS (TILE * DEPTH / GROUP)
#define BAND 8 // tiles of rows that groups take together, so that the cache serves their slabs

// A work-item's rows, and its columns, come in pairs, which it loads at once.
#define SPREAD(position, k) ((k) / 2 * 2 * SIDE + 2 * (position) + (k) % 2)

typedef struct __attribute__((aligned(16))) {
  scalar a[DEPTH][TILE], b[DEPTH][TILE + 2];
} slabs;

KERNEL void subtract_product(index_t rows, index_t columns, index_t depth, DENSE(a), DENSE(b),
                             DENSE(c)) {
  local slabs stages[2];
  const index_t item = get_local_id(0), down = item % SIDE, across = item / SIDE;
  const index_t tiles_down = (rows + TILE - 1) / TILE, tiles_across = (columns + TILE - 1) / TILE;
  const index_t band = get_group_id(0) / (BAND * tiles_across),
                within = get_group_id(0) % (BAND * tiles_across);
  const index_t height = min((index_t)BAND, tiles_down - band * BAND);
  const index_t top = (band * BAND + within % height) * TILE, left = within / height * TILE;
  scalar sums[SHARE][SHARE], next_a[LOADS], next_b[LOADS];

#define FETCH(first)                                                                               \
  UNROLLED_FOR (u, LOADS) {                                                                        \
    const index_t e = u * GROUP + item, i = top + e % TILE, j = left + e / DEPTH;                  \
    next_a[u] = i < rows && (first) + e / TILE < depth ? AT(a, i, (first) + e / TILE) : ZERO;      \
    next_b[u] = j < columns && (first) + e % DEPTH < depth ? AT(b, (first) + e % DEPTH, j) : ZERO; \
  }
#define FOR_EACH_OWN(statement)                                                                    \
  UNROLLED_FOR (n, SHARE) {                                                                        \
    UNROLLED_FOR (m, SHARE) {                                                                      \
      const index_t i = top + SPREAD(down, m), j = left + SPREAD(across, n);                       \
      const bool exists = i < rows && j < columns;                                                 \
      statement;                                                                                   \
    }                                                                                              \
  }

  FETCH(0)
  FOR_EACH_OWN(sums[n][m] = exists ? AT(c, i, j) : ZERO)
  for (index_t first = 0; first < depth; first += DEPTH) {
    local slabs *stage = &stages[first / DEPTH % 2];
    UNROLLED_FOR (u, LOADS) {
      const index_t e = u * GROUP + item;
      stage->a[e / TILE][e % TILE] = next_a[u];
      stage->b[e % DEPTH][e / DEPTH] = next_b[u];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH(first + DEPTH)
    UNROLLED_FOR (k, DEPTH) {
      scalar of_a[SHARE], of_b[SHARE];
      UNROLLED_FOR (m, SHARE) of_a[m] = stage->a[k][SPREAD(down, m)];
      UNROLLED_FOR (n, SHARE) of_b[n] = stage->b[k][SPREAD(across, n)];
      UNROLLED_FOR (n, SHARE)
        UNROLLED_FOR (m, SHARE) sums[n][m] = less_product(sums[n][m], of_a[m], of_b[n]);
    }
  }
  FOR_EACH_OWN(if (exists) AT(c, i, j) = sums[n][m])
}
