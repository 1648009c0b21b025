#include "kernels/runtime/sub_groups.cl"

// A work-item owns this many consecutive counts.
#define ITEMS (SCAN_ITEMS * TURNS)

FUNCTION uint sum_own(index_t count, global const uint *counts) {
  const index_t first = get_global_id(0) * ITEMS;
  uint sum = 0;
  for (index_t i = first; i < min(count, first + ITEMS); i++) sum = add_sat(sum, counts[i]);
  return sum;
}

// Leaves in sums[item] the sum of the values of work-items 0 to item.
FUNCTION void scan_group(uint value, local uint *sums) {
  const index_t item = get_local_id(0);
#if SUB_GROUP
  for (index_t reach = 1; reach < SUB_GROUP; reach *= 2) {
    const uint earlier = from_lane(value, (LANE - reach) % SUB_GROUP);
    value = add_sat(value, LANE >= reach ? earlier : 0);
  }
  sums[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  // The last lane of each sub-group has left its total.
  UNROLLED_FOR (k, SUB_GROUPS)
    value = add_sat(value, k < OWN_SUB_GROUP ? sums[(k + 1) * SUB_GROUP - 1] : 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  sums[item] = value;
#else
  sums[item] = value;
  for (index_t reach = 1; reach < GROUP; reach *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint earlier = item >= reach ? sums[item - reach] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[item] = add_sat(sums[item], earlier);
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}

SUB_GROUP_KERNEL void sum_tiles(index_t count, global const uint *counts, global uint *tile_sums) {
  local uint sums[GROUP];
  scan_group(sum_own(count, counts), sums);
  if (get_local_id(0) == 0) tile_sums[get_group_id(0)] = sums[GROUP - 1];
}

// `tile_starts` is null if there is one tile.
SUB_GROUP_KERNEL void scan_tiles(index_t count, global uint *counts,
                                 global const uint *tile_starts) {
  local uint sums[GROUP];
  const index_t item = get_local_id(0), first = get_global_id(0) * ITEMS;
  scan_group(sum_own(count, counts), sums);
  uint sum = add_sat(tile_starts ? tile_starts[get_group_id(0)] : 0, item ? sums[item - 1] : 0);
  for (index_t i = first; i < min(count + 1, first + ITEMS); i++) {
    const uint own = i < count ? counts[i] : 0;
    counts[i] = sum;
    sum = add_sat(sum, own);
  }
}

// `places` are the scanned marks.
KERNEL void list_marked(index_t count, global const uint *places, global index_t *list) {
  const index_t i = get_global_id(0);
  if (i == count || (i < count && places[i + 1] > places[i])) list[places[i]] = i;
}
