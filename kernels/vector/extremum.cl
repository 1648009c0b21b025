#include "kernels/vector/tiles.cl"

FUNCTION bool beats(real value, index_t index, real best, index_t best_index) {
  if (isnan(value) || isnan(best)) return isnan(value) && index == 0;
  return value > best || (value == best && index < best_index);
}

// The first largest of sign x. A group that meets only NaN publishes minus infinity at the
// last index, which beats nothing.
SUB_GROUP_KERNEL void find_largest(index_t n, index_t run, VECTOR(xs), scalar sign,
                                   global scalar *slots) {
  local real values[GROUP];
  local index_t indices[GROUP];
  real best = -INFINITY;
  index_t best_index = UINT_MAX;
  FOR_EACH_TURN (item) {
    FOR_EACH_TILE (first, get_group_id(0), item, run, n) {
      scalar x[TILE_ITEMS];
      load_tile(x, xs + xs_offset, first, n);
      UNROLLED_FOR (k, TILE_ITEMS) {
        const real value = real_part(sign) * real_part(x[k]);
        if (ENTRY(first, k) < n && beats(value, ENTRY(first, k), best, best_index)) {
          best = value;
          best_index = ENTRY(first, k);
        }
      }
    }
  }

  const index_t item = get_local_id(0);
#if SUB_GROUP
  for (index_t reach = SUB_GROUP / 2; reach > 0; reach /= 2) {
    const real value = real_from_lane(best, LANE ^ reach);
    const index_t index = from_lane(best_index, LANE ^ reach);
    if (beats(value, index, best, best_index)) {
      best = value;
      best_index = index;
    }
  }
  const index_t candidates = SUB_GROUPS, place = LANE == 0 ? OWN_SUB_GROUP : NO_INDEX;
#else
  const index_t candidates = GROUP, place = item;
#endif
  if (place != NO_INDEX) {
    values[place] = best;
    indices[place] = best_index;
  }
  for (index_t reach = candidates / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const index_t other = item + reach;
    if (item < reach && beats(values[other], indices[other], values[item], indices[item])) {
      values[item] = values[other];
      indices[item] = indices[other];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    slots += 3 * get_group_id(0);
    slots[0] = never_all_ones(from_real(values[0]));
    slots[1] = from_real(indices[0] >> 16);
    slots[2] = from_real(indices[0] & 0xffff);
  }
}
