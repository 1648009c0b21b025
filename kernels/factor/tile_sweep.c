// Solving with a triangle by tiles; see tile_layout.h.
#include "kernels/factor/tile_layout.h"
#include "kernels/runtime/alarm.h"

extern const char tile_sweep_cl[];

// A group loads its tile while earlier stages are solved. More would only crowd the cache with
// their polling.
enum { STAGES_IN_FLIGHT = 4 };

// The arguments of both kernels that solve tiles, after the number of rows and one of tiles.
#define TILES(t, entries, sweep)                                                                   \
  ocl_mem((t)->batches), ocl_mem((t)->tasks), ocl_mem((entries)->input),                           \
      ocl_mem((entries)->value), ocl_mem((t)->vectors), ocl_int((sweep)->scale.mem != NULL),       \
      ocl_int((sweep)->old.buffer.mem != NULL)

static ocl_kernel solver(ocl_batch_size size) {
  return ocl_tile_kernel(tile_sweep_cl, ocl.can.patience ? "solve_tiles_waiting" : "solve_tiles",
                         size);
}

ocl_status ocl_batch_size_within_limit(ocl_batch_size *size) {
  size_t group = (size_t)ocl.can.group;
  do {
    *size = ocl_batch_size_for(group);
    const ocl_kernel kernel = solver(*size);
    OCL_TRY(ocl_allowed_group(&kernel, &group));
  } while (group < size->group);
  return OCL_OK;
}

static size_t tiles_in(const ocl_tile_layout *t, size_t stage) {
  return t->stage_start[stage + 1] - t->stage_start[stage];
}

static ocl_status solve_by_stages(const ocl_tile_layout *t, const ocl_sweep_entries *entries,
                                  const ocl_sweep *sweep) {
  const ocl_kernel kernel = solver(t->batch);
  for (size_t stage = 0; stage < t->stages; stage++)
    OCL_TRY(OCL_LAUNCH_GROUPS(kernel, tiles_in(t, stage), ocl_int(t->rows),
                              ocl_int(t->stage_start[stage]), TILES(t, entries, sweep)));
  return OCL_OK;
}

static ocl_status solve_by_waiting(const ocl_tile_layout *t, const ocl_sweep_entries *entries,
                                   const ocl_sweep *sweep) {
  const ocl_kernel kernel = solver(t->batch);
  size_t widest = 0;
  ocl_buffer alarm;
  for (size_t stage = 0; stage < t->stages; stage++) widest = ocl_max(widest, tiles_in(t, stage));
  const size_t groups = ocl_min(t->count, STAGES_IN_FLIGHT * widest);
  OCL_TRY(ocl_alarm_get(&alarm));
  return OCL_LAUNCH_GROUPS(kernel, groups, ocl_int(t->rows), ocl_int(t->count),
                           TILES(t, entries, sweep), OCL_WAITING(alarm));
}

// A stage has few groups, and so little bandwidth. The scattered accesses to the vectors are
// therefore left to two launches that fill the device.
ocl_status ocl_tile_sweep(const ocl_tile_layout *t, const ocl_sweep_entries *entries,
                          const ocl_sweep *sweep) {
  const ocl_kernel gather = ocl_tile_kernel(tile_sweep_cl, "gather_by_place", t->batch),
                   scatter = ocl_tile_kernel(tile_sweep_cl, "scatter_by_row", t->batch);
  const bool waits = ocl.can.patience;
  OCL_TRY(OCL_LAUNCH(gather, t->rows, ocl_int(t->rows), ocl_mem(t->row), OCL_SPAN(sweep->b),
                     ocl_mem(sweep->b_order), ocl_mem(sweep->scale), OCL_SPAN(sweep->old),
                     ocl_value((ocl_scalar){sweep->keep, 0}), ocl_mem(t->vectors), ocl_int(waits)));
  OCL_TRY((waits ? solve_by_waiting : solve_by_stages)(t, entries, sweep));
  return OCL_LAUNCH(scatter, t->rows, ocl_int(t->rows), ocl_mem(t->row), ocl_mem(t->vectors),
                    OCL_SPAN(sweep->x), ocl_mem(sweep->x_order), ocl_int(waits));
}
