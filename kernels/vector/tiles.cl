// The device's half of tiles.h.
#include "kernels/runtime/sub_groups.cl"

// Visits the tiles of a group, which has `run` entries. `item` comes from FOR_EACH_TURN(). `first`
// is its first entry of the tile, and ENTRY() gives its others, which may lie past the end.
#define TILE (FULL_GROUP * TILE_ITEMS)
#if FULL_GROUP == 1
#define FOR_EACH_TILE(first, group, item, run, n)                                                  \
  for (index_t first = (group) * (run), run_end = min((index_t)(n), first + (run));                \
       first < run_end; first += TILE)
#else
#define FOR_EACH_TILE(first, group, item, run, n)                                                  \
  for (index_t first = (group)*TILE + (item), stride = ((n) + (run)-1) / (run)*TILE; first < (n);  \
       first += stride)
#endif

#define ENTRY(first, k) ((first) + (k)*FULL_GROUP)

#define IS_ALONE(run, n) (FULL_GROUP == 1 && (n) <= (run))

// Loads come first and together, so that they are all in flight at once.
FUNCTION void load_tile(scalar tile[TILE_ITEMS], global const scalar *vector, index_t first,
                        index_t n) {
  if (ENTRY(first, TILE_ITEMS - 1) < n) {
    UNROLLED_FOR (k, TILE_ITEMS) tile[k] = (vector + first)[k * FULL_GROUP];
  } else {
    UNROLLED_FOR (k, TILE_ITEMS) tile[k] = ENTRY(first, k) < n ? vector[ENTRY(first, k)] : ZERO;
  }
}

FUNCTION void store_tile(const scalar tile[TILE_ITEMS], global scalar *vector, index_t first,
                         index_t n) {
  if (ENTRY(first, TILE_ITEMS - 1) < n) {
    UNROLLED_FOR (k, TILE_ITEMS) (vector + first)[k * FULL_GROUP] = tile[k];
  } else {
    UNROLLED_FOR (k, TILE_ITEMS)
      if (ENTRY(first, k) < n) vector[ENTRY(first, k)] = tile[k];
  }
}

// A maximum keeps a NaN.
FUNCTION scalar combine(scalar a, scalar b, bool is_maximum) {
  if (!is_maximum) return a + b;
  return isnan(real_part(b)) || real_part(b) > real_part(a) ? b : a;
}

#if SUB_GROUP
// Gives the first lane what the portable tree makes of FULL_GROUP values. The tree's upper levels
// pair values that are a multiple of SUB_GROUP apart, so a lane does those on its own.
FUNCTION scalar combine_in_sub_group(local const scalar *values, bool is_maximum) {
  enum { OF_LANE = FULL_GROUP / SUB_GROUP };
  scalar own[OF_LANE];
  UNROLLED_FOR (k, OF_LANE) own[k] = values[k * SUB_GROUP + LANE];
  _Pragma("unroll") for (index_t reach = OF_LANE / 2; reach > 0; reach /= 2) {
    UNROLLED_FOR (k, OF_LANE / 2)
      if (k < reach) own[k] = combine(own[k], own[k + reach], is_maximum);
  }
  for (index_t reach = SUB_GROUP / 2; reach > 0; reach /= 2)
    own[0] = combine(own[0], scalar_from_lane(own[0], LANE ^ reach), is_maximum);
  return own[0];
}
#endif

// Leaves the `outputs` totals of one turn in `scratch`, which holds outputs x FULL_GROUP scalars.
FUNCTION void stage_totals(const scalar *totals, index_t outputs, index_t item,
                           local scalar *scratch) {
  UNROLLED_FOR (j, outputs) scratch[j * FULL_GROUP + item] = totals[j];
}

// Combines the staged totals over the group, as maxima where `maxima` has their bit, and publishes
// the first `published`.
FUNCTION void publish_totals(index_t outputs, index_t maxima, index_t published,
                             local scalar *scratch, global scalar *slots) {
#if SUB_GROUP
  barrier(CLK_LOCAL_MEM_FENCE);
  // The sub-groups take an output each.
  for (index_t first = 0; first < outputs; first += SUB_GROUPS) {
    const index_t j = first + OWN_SUB_GROUP;
    const scalar total =
        combine_in_sub_group(scratch + min(j, outputs - 1) * FULL_GROUP, maxima >> j & 1);
    if (LANE == 0 && j < published) slots[j] = never_all_ones(total);
  }
#else
  for (index_t reach = FULL_GROUP / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_TURN (item) {
      if (item >= reach) break;
      UNROLLED_FOR (j, outputs) {
        local scalar *mine = scratch + j * FULL_GROUP + item;
        *mine = combine(*mine, mine[reach], maxima >> j & 1);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (index_t j = get_local_id(0); j < published; j += GROUP)
    slots[j] = never_all_ones(scratch[j * FULL_GROUP]);
#endif
}

// OpenCL 1.2 has no arrays of buffers, so each of many vectors is an argument. MANY() names them
// all.
#define MANY_VECTORS 32 // OCL_MULTI_VECTORS
#define EACH_FOUR(f, with)                                                                         \
  f(with, 0, 1, 2, 3) f(with, 4, 5, 6, 7) f(with, 8, 9, 10, 11) f(with, 12, 13, 14, 15)            \
      f(with, 16, 17, 18, 19) f(with, 20, 21, 22, 23) f(with, 24, 25, 26, 27)                      \
          f(with, 28, 29, 30, 31)
#define FOUR(f, i, j, k, l) f(i) f(j) f(k) f(l)
#define MANY(f) EACH_FOUR(FOUR, f)
#define PARAMETER(j) , global const scalar *many##j
#define ONE_OF_MANY(j) (many##j + offsets.of[j])

typedef struct {
  index_t of[MANY_VECTORS];
} many_offsets;
