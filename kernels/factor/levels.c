// This is Kahn's topological sort. A launch takes the rows of one level, and counts down the rows
// that depend on them. Those that reach zero are the next level. The host looks only now and then
// whether any are left.
#include "kernels/factor/levels.h"

#include "kernels/factor/atomic_waits.h"
#include "kernels/runtime/launch.h"
#include "kernels/runtime/scratch.h"
#include "kernels/runtime/transfer.h"

#include <stdlib.h>

extern const char levels_cl[];

OCL_KERNEL(levels_cl, sample_bandwidth);
OCL_KERNEL(levels_cl, find_first_level);
OCL_KERNEL(levels_cl, find_next_level);

enum { LEVELS_BETWEEN_LOOKS = 64, SAMPLED_ROWS = 256 };
enum { LANES = 8, LAST_LINE = 0, FINDINGS = 3 }; // as in levels.cl

static size_t most_levels(size_t rows) {
  return ocl_max(rows / OCL_FEW_ROWS_A_LEVEL, OCL_MANY_LEVELS);
}

static ocl_status count_in_order(const ocl_split *split, ocl_part part, ocl_levels *levels) {
  static const ocl_kernel kernel = {
      .source = levels_cl, .name = "count_levels_in_order", .group = 1};
  OCL_SCRATCH(count);
  OCL_TRY(ocl_buffer_acquire(sizeof(cl_uint), &count));
  OCL_TRY(OCL_LAUNCH(kernel, 1, OCL_SPLIT(split, part), ocl_mem(levels->of_row), ocl_mem(count)));
  return ocl_read_index(count, 0, &levels->count);
}

static ocl_status read_sizes(ocl_buffer sizes, size_t looked_at, ocl_levels *levels) {
  OCL_TRY(ocl_host_allocate(looked_at + 1, sizeof *levels->sizes, &levels->sizes));
  OCL_TRY(
      ocl_download(OCL_CARGO_OTHER, levels->sizes, sizes, 0, (looked_at + 1) * sizeof(cl_uint)));
  while (levels->count <= looked_at && levels->sizes[levels->count]) levels->count++;
  return OCL_OK;
}

static ocl_status prepare_lines(const ocl_split *split, ocl_part part, ocl_levels *levels,
                                ocl_buffer *findings) {
  OCL_TRY(ocl_buffer_acquire_filled(split->csr->rows, 0, &levels->line_of_row));
  OCL_TRY(ocl_buffer_acquire_filled(FINDINGS, 0, findings));
  return OCL_LAUNCH(sample_bandwidth, SAMPLED_ROWS, OCL_SPLIT(split, part), ocl_mem(*findings));
}

static ocl_status peel_levels(const ocl_split *split, const ocl_split *transposed, ocl_part part,
                              ocl_levels *levels) {
  const size_t rows = split->csr->rows, room = most_levels(rows) + LEVELS_BETWEEN_LOOKS + 1;
  const size_t work_items =
      ocl_min(rows * LANES, (size_t)ocl.can.reduction_groups * (size_t)ocl.can.group);
  size_t level = 0, left = 1;
  OCL_SCRATCH(unmet);
  OCL_SCRATCH(queue);
  OCL_SCRATCH(sizes);
  OCL_SCRATCH(starts);
  OCL_SCRATCH(findings);
  if (!ocl_sweeps_can_wait()) OCL_TRY(prepare_lines(split, part, levels, &findings));
  OCL_TRY(ocl_buffer_acquire(rows * sizeof(cl_uint), &unmet));
  OCL_TRY(ocl_buffer_acquire(rows * sizeof(cl_uint), &queue));
  OCL_TRY(ocl_buffer_acquire_filled(room, 0, &sizes));
  OCL_TRY(ocl_buffer_acquire_filled(room, 0, &starts));
#define FRONT ocl_mem(unmet), ocl_mem(queue), ocl_mem(sizes), ocl_mem(levels->of_row)
  OCL_TRY(OCL_LAUNCH(find_first_level, rows, OCL_SPLIT(split, part), FRONT));
  while (left && level < most_levels(rows)) {
    for (const size_t look = level + ocl_min(level / 2 + 2, LEVELS_BETWEEN_LOOKS); level < look;
         level++)
      OCL_TRY(OCL_LAUNCH(find_next_level, work_items,
                         OCL_SPLIT(transposed, part == OCL_LOWER ? OCL_UPPER : OCL_LOWER), FRONT,
                         ocl_mem(levels->line_of_row), ocl_mem(findings), ocl_mem(starts),
                         ocl_int(level)));
    OCL_TRY(ocl_read_index(sizes, level, &left));
  }
  if (findings.mem) {
    OCL_TRY(ocl_read_index(findings, LAST_LINE, &levels->lines));
    levels->lines++;
  }
  return read_sizes(sizes, level, levels);
}

ocl_status ocl_levels_find(const ocl_split *split, const ocl_split *transposed, ocl_part part,
                           ocl_levels *levels) {
  OCL_TRY(ocl_buffer_acquire(split->csr->rows * sizeof(cl_uint), &levels->of_row));
  OCL_TRY(ocl.can.gpu_shaped ? peel_levels(split, transposed, part, levels)
                             : count_in_order(split, part, levels));
  levels->is_too_serial = levels->count > most_levels(split->csr->rows);
  return OCL_OK;
}

void ocl_levels_release(ocl_levels *levels) {
  free(levels->sizes);
  ocl_buffer_release(&levels->of_row);
  ocl_buffer_release(&levels->line_of_row);
  *levels = (ocl_levels){0};
}
