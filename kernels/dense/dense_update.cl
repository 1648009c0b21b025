// C -= A B. A group takes a tile of C. It passes slabs of A and B, DEPTH deep, through two stages
// in local memory, and fetches the next while it works on one.
#include "kernels/dense/dense_arguments.cl"

#define TILE (SIDE * SHARE)
#define LOADS (TILE * DEPTH / GROUP)
#define BAND 8 // tiles of rows that groups take together, so that the cache serves their slabs

// The padding spreads a slab over the banks.
typedef struct __attribute__((aligned(16))) {
  scalar a[DEPTH][TILE + 4], b[DEPTH][TILE + 4];
} slabs;

// Each form says which rows and columns of the tile a work-item has, and how it works on a slab.
#if TENSOR_CORES
// The warps stand 4 down and 2 across. An instruction adds to 8 x 8 entries their next 4 products,
// in order and each fused, so the bits are those of the portable form.
#define WARP (item / 32)
#define QUAD (item % 32 / 4)
#define OWN_ROW(m) (WARP % 4 * 4 * SHARE + (m) / 2 * 8 + item % 4 * 2 + (m) % 2)
#define OWN_COLUMN(n) (WARP / 4 * 8 * SHARE + (n)*8 + QUAD)

FUNCTION void subtract_slab(local const slabs *stage, index_t item, scalar sums[SHARE][SHARE]) {
  UNROLLED_FOR (step, DEPTH / 4) {
    const index_t k = 4 * step + item % 4;
    scalar of_a[SHARE / 2], of_b[SHARE];
    UNROLLED_FOR (m, SHARE / 2) of_a[m] = -stage->a[k][WARP % 4 * 4 * SHARE + m * 8 + QUAD];
    UNROLLED_FOR (n, SHARE) of_b[n] = stage->b[k][OWN_COLUMN(n)];
    UNROLLED_FOR (n, SHARE)
      UNROLLED_FOR (m, SHARE / 2)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(sums[n][2 * m]), "+d"(sums[n][2 * m + 1])
                     : "d"(of_b[n]), "d"(of_a[m]));
  }
}
#else
// They come in pairs, which are loaded at once.
#define SPREAD(position, k) ((k) / 2 * 2 * SIDE + 2 * (position) + (k) % 2)
#define OWN_ROW(m) SPREAD(item % SIDE, m)
#define OWN_COLUMN(n) SPREAD(item / SIDE, n)

FUNCTION void subtract_slab(local const slabs *stage, index_t item, scalar sums[SHARE][SHARE]) {
  UNROLLED_FOR (k, DEPTH) {
    scalar of_a[SHARE], of_b[SHARE];
    UNROLLED_FOR (m, SHARE) of_a[m] = stage->a[k][OWN_ROW(m)];
    UNROLLED_FOR (n, SHARE) of_b[n] = stage->b[k][OWN_COLUMN(n)];
    UNROLLED_FOR (n, SHARE)
      UNROLLED_FOR (m, SHARE) sums[n][m] = less_product(sums[n][m], of_a[m], of_b[n]);
  }
}
#endif

KERNEL void subtract_product(index_t rows, index_t columns, index_t depth, DENSE(a), DENSE(b),
                             DENSE(c)) {
  local slabs stages[2];
  const index_t item = get_local_id(0);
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
      const index_t i = top + OWN_ROW(m), j = left + OWN_COLUMN(n);                                \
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
    subtract_slab(stage, item, sums);
  }
  FOR_EACH_OWN(if (exists) AT(c, i, j) = sums[n][m])
}
