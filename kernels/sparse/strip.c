#include "kernels/sparse/strip.h"

#include "kernels/runtime/launch.h"
#include "kernels/sort/scan.h"

extern const char strip_cl[];

OCL_KERNEL(strip_cl, join_rows);
OCL_KERNEL(strip_cl, count_own);
OCL_KERNEL(strip_cl, split_rows);
OCL_KERNEL(strip_cl, move_values);

#define PARTS(strip, ranges, own_block, other_block, lanes)                                        \
  OCL_PATTERN(strip), ocl_int(lanes), ocl_int((ranges).below), ocl_int((ranges).own),              \
      ocl_mem((own_block)->row_start), ocl_mem((own_block)->column),                               \
      ocl_mem((other_block)->row_start), ocl_mem((other_block)->column)

ocl_status ocl_join_pattern(const ocl_csr *own, const ocl_csr *other, ocl_ranges ranges,
                            ocl_csr *strip) {
  OCL_TRY(ocl_csr_acquire_pattern(own->rows, (size_t)ranges.own + ranges.ghosts,
                                  own->entries + other->entries, strip));
  const size_t lanes = ocl_lanes_for(strip);
  return OCL_LAUNCH(join_rows, (strip->rows + 1) * lanes, PARTS(strip, ranges, own, other, lanes));
}

ocl_status ocl_split_pattern(const ocl_csr *strip, ocl_ranges ranges, ocl_csr *own,
                             ocl_csr *other) {
  const size_t rows = strip->rows, lanes = ocl_lanes_for(strip);
  size_t own_entries = 0;
  OCL_SCRATCH(own_start);
  OCL_TRY(ocl_buffer_acquire((rows + 1) * sizeof(cl_uint), &own_start));
  OCL_TRY(OCL_LAUNCH(count_own, rows, OCL_PATTERN(strip), ocl_int(ranges.below),
                     ocl_int(ranges.own), ocl_mem(own_start)));
  OCL_TRY(ocl_scan_for_total(own_start, rows, &own_entries));
  OCL_TRY(ocl_csr_acquire_pattern(rows, ranges.own, own_entries, own));
  OCL_TRY(ocl_csr_acquire_pattern(rows, ranges.ghosts, strip->entries - own_entries, other));
  ocl_buffer_move(&own_start, &own->row_start);
  return OCL_LAUNCH(split_rows, (rows + 1) * lanes, PARTS(strip, ranges, own, other, lanes));
}

ocl_status ocl_move_values(const ocl_csr *strip, ocl_ranges ranges, const ocl_csr *own,
                           const ocl_csr *other, bool joins) {
  const size_t lanes = ocl_lanes_for(strip);
  return OCL_LAUNCH(move_values, strip->rows * lanes, PARTS(strip, ranges, own, other, lanes),
                    ocl_mem(strip->value), ocl_mem(own->value), ocl_mem(other->value),
                    ocl_int(joins));
}
