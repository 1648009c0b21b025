// Sum each tile, scan those sums, then scan each tile from its sum: no group waits for another.
#include "kernels/sort/scan.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"

extern const char scan_cl[];

enum { SCAN_ITEMS = 8, MAX_LEVELS = 12 };

static const char defines[] = "#define SCAN_ITEMS 8\n";
static const ocl_kernel sum_tiles = {.source = scan_cl, .name = "sum_tiles", .defines = defines};
static const ocl_kernel scan_tiles = {.source = scan_cl, .name = "scan_tiles", .defines = defines};

// The total takes a place too.
static size_t tiles_for(size_t count) {
  return ocl_ceil_div(count + 1, (size_t)ocl.can.group * SCAN_ITEMS);
}

// Level 0 is the caller's buffer; each further one holds the tile sums of the one before.
static ocl_status scan_levels(ocl_buffer levels[MAX_LEVELS], size_t count) {
  size_t counts[MAX_LEVELS] = {count};
  int top = 0;
  for (; tiles_for(counts[top]) > 1; top++) {
    counts[top + 1] = tiles_for(counts[top]);
    OCL_TRY(ocl_buffer_acquire((counts[top + 1] + 1) * sizeof(cl_uint), &levels[top + 1]));
    OCL_TRY(OCL_LAUNCH_GROUPS(sum_tiles, counts[top + 1], ocl_int(counts[top]),
                              ocl_mem(levels[top]), ocl_mem(levels[top + 1])));
  }
  for (int level = top; level >= 0; level--)
    OCL_TRY(OCL_LAUNCH_GROUPS(scan_tiles, tiles_for(counts[level]), ocl_int(counts[level]),
                              ocl_mem(levels[level]), ocl_mem(levels[level + 1])));
  return OCL_OK;
}

ocl_status ocl_scan(ocl_buffer counts, size_t count) {
  ocl_buffer levels[MAX_LEVELS] = {counts};
  const ocl_status status = scan_levels(levels, count);
  for (int level = 1; level < MAX_LEVELS; level++) ocl_buffer_release(&levels[level]);
  return status;
}

ocl_status ocl_scan_for_total(ocl_buffer counts, size_t count, size_t *total) {
  OCL_TRY(ocl_scan(counts, count));
  return ocl_read_index(counts, count, total);
}

ocl_status ocl_compact(ocl_buffer marks, size_t count, ocl_buffer *list, size_t *kept) {
  static const ocl_kernel list_marked = {
      .source = scan_cl, .name = "list_marked", .defines = defines};
  OCL_TRY(ocl_scan_for_total(marks, count, kept));
  OCL_TRY(ocl_buffer_acquire((*kept + 1) * sizeof(cl_uint), list));
  return OCL_LAUNCH(list_marked, count + 1, ocl_int(count), ocl_mem(marks), ocl_mem(*list));
}
