// What the kernels of sparse matrices share.
#define CSR_PATTERN index_t rows, global const index_t *row_start, global const index_t *column

// For a kernel that is given the number of `lanes` that share a row, a power of two.
#define ROW_OF_LANE ((index_t)(get_global_id(0) >> (31 - clz(lanes))))
#define LANE ((index_t)get_global_id(0) & (lanes - 1))

// Gives each lane the greatest value among the lanes of its row, which must lie in one group. All
// work-items of the group must call it. `scratch` has GROUP items, and serves one call.
FUNCTION uint greatest_of_lanes(uint value, index_t lanes, local uint *scratch) {
  const index_t item = get_local_id(0), first = item & ~(lanes - 1);
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (index_t other = first; other < first + lanes; other++) value = max(value, scratch[other]);
  return value;
}

// Returns the row that holds an entry, by binary search.
FUNCTION index_t row_of_entry(index_t rows, global const index_t *row_start, index_t entry) {
  index_t low = 0, high = rows - 1;
  while (low < high) {
    const index_t middle = (low + high) / 2;
    if (row_start[middle + 1] <= entry)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Returns the first entry in [low, high) whose column is at least `wanted`, or `high`. It is a
// binary search, which serves any ascending list of indices.
FUNCTION index_t find_column(global const index_t *column, index_t low, index_t high,
                             index_t wanted) {
  while (low < high) {
    const index_t middle = (low + high) / 2;
    if (column[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Returns the entry of a sorted row in the column `wanted`, or zero if the pattern lacks it.
FUNCTION scalar entry_or_zero(global const index_t *row_start, global const index_t *column,
                              global const scalar *value, index_t row, index_t wanted) {
  const index_t end = row_start[row + 1], k = find_column(column, row_start[row], end, wanted);
  return k < end && column[k] == wanted ? value[k] : ZERO;
}
