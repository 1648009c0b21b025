// Solving with a triangle, by level scheduling or by the sync-free method; see triangle.h.
#include "kernels/factor/atomic_waits.h"
#include "kernels/factor/triangle.h"
#include "kernels/runtime/alarm.h"

extern const char sweep_cl[];

enum {
  WAITING_GROUP = 128,
  LEVELS_IN_FLIGHT = 8, // more work-items would only crowd the cache with their polling
  MIN_WAITING_GROUPS = 32
};

static size_t size_of(const ocl_triangle *t, size_t level) {
  return t->level_start[level + 1] - t->level_start[level];
}

// One group takes a run of thin levels, with a barrier after each.
static ocl_status solve_by_levels(const ocl_triangle *t, const ocl_sweep *sweep) {
  const ocl_kernel kernel = ocl_triangle_kernel(sweep_cl, "solve_levels", ocl.can.tile_group);
  for (size_t level = 0, end = 0; level < t->level_count; level = end) {
    while (end < t->level_count && ocl_level_is_thin(size_of(t, end))) end++;
    const size_t work_items = end > level ? 1 : size_of(t, end++);
    OCL_TRY(OCL_LAUNCH(kernel, work_items, ocl_mem(t->row), ocl_mem(t->slice_start),
                       ocl_mem(t->entries.input), ocl_mem(t->entries.value), ocl_mem(t->solved),
                       OCL_SPAN(sweep->b), OCL_SPAN(sweep->old), OCL_SPAN(sweep->x),
                       ocl_value((ocl_scalar){sweep->keep, 0}), ocl_mem(sweep->scale),
                       ocl_mem(sweep->b_order), ocl_mem(sweep->x_order),
                       ocl_mem(t->level_start_on_device), ocl_int(level), ocl_int(end)));
  }
  return OCL_OK;
}

static ocl_status solve_by_waiting(const ocl_triangle *t, const ocl_sweep *sweep) {
  const size_t group = ocl_min(WAITING_GROUP, (size_t)ocl.can.group);
  const ocl_kernel kernel = ocl_triangle_kernel(sweep_cl, "solve_waiting", (int)group);
  const size_t in_flight =
      LEVELS_IN_FLIGHT * t->places / t->level_count + MIN_WAITING_GROUPS * group;
  const cl_uint unwritten = CL_UINT_MAX;
  ocl_buffer alarm;
  OCL_TRY(ocl.can.atomic_waits ? ocl_alarm_get_on_device(&alarm) : ocl_alarm_get(&alarm));
  OCL_TRY(ocl_buffer_fill(t->solved, &unwritten, sizeof unwritten,
                          (t->places + 1) * ocl.scalar_bytes / sizeof unwritten));
  OCL_TRY(OCL_LAUNCH(
      kernel, ocl_min(in_flight, t->places), ocl_mem(t->row), ocl_mem(t->slice_start),
      ocl_mem(t->entries.input), ocl_mem(t->entries.value), ocl_mem(t->solved), OCL_SPAN(sweep->b),
      OCL_SPAN(sweep->old), OCL_SPAN(sweep->x), ocl_value((ocl_scalar){sweep->keep, 0}),
      ocl_mem(sweep->scale), ocl_mem(sweep->b_order), ocl_mem(sweep->x_order), ocl_int(t->places),
      ocl_int(ocl.can.atomic_waits ? OCL_PATIENCE : ocl.can.patience), ocl_mem(alarm)));
  return ocl.can.atomic_waits ? ocl_alarm_fetch() : OCL_OK;
}

ocl_status ocl_triangle_solve(const ocl_triangle *t, const ocl_sweep *sweep) {
  if (t->tiles.count) return ocl_tile_sweep(&t->tiles, &t->entries, sweep);
  return ocl_sweeps_can_wait() && t->level_count > 1 ? solve_by_waiting(t, sweep)
                                                     : solve_by_levels(t, sweep);
}
