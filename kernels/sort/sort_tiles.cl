// The sort's shape for a GPU. A group sorts a tile in local memory, so that it then writes the keys
// of a digit side by side. Groups that run together take neighbouring tiles, so the cache joins
// their writes into whole lines.
//
// A team is TEAM neighbouring work-items, and takes a consecutive part of the tile. The portable
// form assumes nothing of how teams are scheduled. In the other, a team lies within a sub-group.
#include "kernels/sort/sort_keys.cl"

#define TEAMS (GROUP / TEAM)
#define ITEMS (TILE / GROUP)
#define SEGMENT 16 // of the digits, in the scan

#define FOR_EACH_DIGIT(digit) for (index_t digit = get_local_id(0); digit < DIGITS; digit += GROUP)

// These atomics are on integers, so their order does not show.
KERNEL void count_digits(PASS) {
  local index_t counts[DIGITS];
  const index_t run = get_group_id(0);
  FOR_EACH_DIGIT (digit) counts[digit] = 0;
  for (index_t tile = run * RUN_TILES; tile < (run + 1) * RUN_TILES && tile * TILE < count;
       tile++) {
    const index_t first = tile * TILE + get_local_id(0);
    key_t own[ITEMS];
    UNROLLED_FOR (k, ITEMS) own[k] = first + k * GROUP < count ? (keys + first)[k * GROUP] : 0;
    FOR_EACH_DIGIT (digit) OF_TILE(tile, digit) = counts[digit];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED_FOR (k, ITEMS)
      if (first + k * GROUP < count) atomic_inc(&counts[DIGIT(own[k])]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  FOR_EACH_DIGIT (digit) OF_RUN(run, digit) = counts[digit];
}

FUNCTION void wait_for_team(void) {
#if SUB_GROUP
  sub_group_sync();
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// How many keys with this digit the team has met before this one.
FUNCTION index_t rank_in_team(index_t digit, local index_t *met, local uint *marks) {
  atomic_or(&marks[digit], 1u << get_local_id(0) % TEAM);
  wait_for_team();
  const uint peers = marks[digit]; // the work-items that hold the same digit, a bit each
  const uint earlier = peers & ((1u << get_local_id(0) % TEAM) - 1);
  // PoCL 7.1 repeats a bare load after a barrier, when it has changed, but it keeps a sum.
  const index_t rank = met[digit] + popcount(earlier);
  wait_for_team();
  if (!earlier) met[digit] = rank + popcount(peers);
  if (!earlier) marks[digit] = 0;
  wait_for_team();
  return rank;
}

typedef struct {
  index_t of_team[TEAMS][DIGITS]; // a count, and then the place of the first in the sorted tile
  index_t in_segment[DIGITS], of_segment[DIGITS / SEGMENT];
  index_t offset[DIGITS]; // to the result: from 0, and then from the sorted tile
} tallies;

// Turns the counts into places.
FUNCTION void scan_tallies(local tallies *t) {
  FOR_EACH_DIGIT (digit) {
    index_t total = 0;
    UNROLLED_FOR (team, TEAMS) total += t->of_team[team][digit];
    t->in_segment[digit] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (index_t segment = get_local_id(0); segment < DIGITS / SEGMENT; segment += GROUP) {
    index_t total = 0;
    UNROLLED_FOR (i, SEGMENT) {
      const index_t own = t->in_segment[segment * SEGMENT + i];
      t->in_segment[segment * SEGMENT + i] = total;
      total += own;
    }
    t->of_segment[segment] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_DIGIT (digit) {
    index_t place = t->in_segment[digit];
    UNROLLED_FOR (segment, DIGITS / SEGMENT)
      place += segment < digit / SEGMENT ? t->of_segment[segment] : 0;
    t->offset[digit] -= place;
    UNROLLED_FOR (team, TEAMS) {
      const index_t met = t->of_team[team][digit];
      t->of_team[team][digit] = place;
      place += met;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The last tile is filled up with keys that sort to its end.
SUB_GROUP_KERNEL void move_keys(PASS, MOVED) {
  local tallies t;
  local union {
    uint marks[TEAMS][DIGITS];
    key_t keys[TILE];
    value_t values[TILE];
  } stage;
  const index_t tile = get_group_id(0), item = get_local_id(0), team = item / TEAM;
  const index_t first = tile * TILE + team * TEAM * ITEMS + item % TEAM, live = count - tile * TILE;
  key_t own[ITEMS];
  value_t value[ITEMS];
  index_t place[ITEMS], target[ITEMS];
  UNROLLED_FOR (k, ITEMS) own[k] = first + k * TEAM < count ? (keys + first)[k * TEAM] : LAST_KEY;
  FOR_EACH_DIGIT (digit) t.offset[digit] = OF_RUN(tile / RUN_TILES, digit) + OF_TILE(tile, digit);
  UNROLLED_FOR (k, DIGITS / TEAM) {
    t.of_team[team][k * TEAM + item % TEAM] = 0;
    stage.marks[team][k * TEAM + item % TEAM] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // Unrolling a loop of barriers makes some compilers take minutes.
  for (index_t k = 0; k < ITEMS; k++)
    place[k] = rank_in_team(DIGIT(own[k]), t.of_team[team], stage.marks[team]);
  if (SUB_GROUP) barrier(CLK_LOCAL_MEM_FENCE); // as each team has waited only for itself
  scan_tallies(&t);

  UNROLLED_FOR (k, ITEMS) place[k] += t.of_team[team][DIGIT(own[k])];
  UNROLLED_FOR (k, ITEMS) stage.keys[place[k]] = own[k];
  if (VALUE_BYTES && values) {
    UNROLLED_FOR (k, ITEMS) value[k] = first + k * TEAM < count ? (values + first)[k * TEAM] : 0;
  } else {
    UNROLLED_FOR (k, ITEMS) value[k] = first + k * TEAM;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED_FOR (k, ITEMS) {
    const key_t key = stage.keys[k * GROUP + item];
    target[k] = t.offset[DIGIT(key)] + k * GROUP + item;
    if (k * GROUP + item < live) new_keys[target[k]] = key;
  }
#if VALUE_BYTES
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED_FOR (k, ITEMS) stage.values[place[k]] = value[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED_FOR (k, ITEMS)
    if (k * GROUP + item < live) new_values[target[k]] = stage.values[k * GROUP + item];
#endif
}
