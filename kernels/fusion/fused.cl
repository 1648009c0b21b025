// The kernel of every list of steps. generator.c defines PARAMETERS and STEPS in the words below,
// and VECTORS, RESULTS and MAXIMA as numbers.
//
// A step does the same arithmetic here whether it is alone or not. Contraction is off, so each
// product is rounded before it is added, and a reduction keeps the order of tiles.h. Fusing steps
// therefore changes no bit.
#include "kernels/vector/tiles.cl"

#define NONE VECTORS // a spare tile of zeros, for the operands that a step does not have

#define LOAD(i) load_tile(tiles[i], v##i + v##i##_offset, first, n);
#define STORE(i) store_tile(tiles[i], v##i + v##i##_offset, first, n);

#define UPDATE(W, X, Y, A, B, C, writes_x, statement)                                              \
  UNROLLED_FOR (k, TILE_ITEMS) {                                                                   \
    scalar w = tiles[W][k], x = tiles[X][k];                                                       \
    const scalar y = tiles[Y][k], a = A, b = B, c = C;                                             \
    statement;                                                                                     \
    tiles[W][k] = w;                                                                               \
    if (writes_x) tiles[X][k] = x;                                                                 \
  }

// Past the end, an update may have left something other than zero.
#define REDUCE(j, X, Y, term)                                                                      \
  {                                                                                                \
    scalar sum = IS_ALONE(run, n) ? totals[j] : ZERO;                                              \
    UNROLLED_FOR (k, TILE_ITEMS) {                                                                 \
      const scalar x = ENTRY(first, k) < n ? tiles[X][k] : ZERO;                                   \
      const scalar y = ENTRY(first, k) < n ? tiles[Y][k] : ZERO;                                   \
      sum = combine(sum, term, MAXIMA >> (j)&1);                                                   \
    }                                                                                              \
    totals[j] = IS_ALONE(run, n) ? sum : combine(totals[j], sum, MAXIMA >> (j)&1);                 \
  }

// The layout's multiply_tile() adds each row's products to its sum.
#define PRODUCT_PARAMETERS                                                                         \
  , global void *array0, global void *array1, global void *array2, VECTOR(xs)
#define PRODUCT(W, X)                                                                              \
  UNROLLED_FOR (k, TILE_ITEMS) tiles[W][k] = tiles[X][k];                                          \
  multiply_tile(tiles[W], first, n, array0, array1, array2, xs + xs_offset);

typedef struct {
  scalar of[MANY_VECTORS];
} many_factors;

// As in stock PETSc, terms join w in fours that end with the last one, so the bits are stock's. The
// vectors come at the end of the list, and `start` is the place of the first.
FUNCTION void add_four(scalar w[TILE_ITEMS], index_t place, index_t start, const scalar factors[4],
                       global const scalar *vectors[4], index_t first, index_t n) {
  scalar x[4][TILE_ITEMS] = {{ZERO}};
  UNROLLED_FOR (j, 4)
    if (place + j >= start) load_tile(x[j], vectors[j], first, n);
  UNROLLED_FOR (k, TILE_ITEMS) {
    scalar four = ZERO;
    UNROLLED_FOR (j, 4) four += times(factors[j], x[j][k]);
    w[k] += four;
  }
}

#define MANY_PARAMETERS , index_t start, many_factors factors, many_offsets offsets MANY(PARAMETER)
#define ADD_FOUR(W, i, j, k, l)                                                                    \
  if ((l) >= start) {                                                                              \
    const scalar four_factors[4] = {factors.of[i], factors.of[j], factors.of[k], factors.of[l]};   \
    global const scalar *four[4] = {ONE_OF_MANY(i), ONE_OF_MANY(j), ONE_OF_MANY(k),                \
                                    ONE_OF_MANY(l)};                                               \
    add_four(tiles[W], i, start, four_factors, four, first, n);                                    \
  }
#define MULTI_AXPY(W) EACH_FOUR(ADD_FOUR, W)

SUB_GROUP_KERNEL void fused(index_t n, index_t run, global scalar *slots PARAMETERS) {
#if RESULTS
  local scalar scratch[RESULTS * FULL_GROUP];
#endif
  FOR_EACH_TURN (item) {
    scalar totals[RESULTS + 1] = {ZERO};
    FOR_EACH_TILE (first, get_group_id(0), item, run, n) {
      scalar tiles[VECTORS + 1][TILE_ITEMS] = {{ZERO}};
      STEPS
    }
#if RESULTS
    stage_totals(totals, RESULTS, item, scratch);
#endif
  }
#if RESULTS
  publish_totals(RESULTS, MAXIMA, RESULTS, scratch, slots + get_group_id(0) * RESULTS);
#endif
}
