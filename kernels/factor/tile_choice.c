// Small tiles need many launches. Large ones leave the device idle, and take more steps in all,
// since each starts a whole band after the one that it needs. The search surveys the smallest
// tiles, and derives the tables of larger ones by doubling.
#include "kernels/factor/tile_choice.h"

#include "kernels/factor/atomic_waits.h"
#include "kernels/factor/tile_layout.h"
#include "kernels/runtime/scratch.h"

// The smallest tiles. A band has at most MOST_CELLS, which is more than a GPU has compute units.
enum { MOST_BANDS = 256, MOST_CELLS = 256, MOST_RIBBONS = 16, FEWEST_BAND_LEVELS = 4 };

enum { BATCHES_IN_A_WIDE_LEVEL = 4 };

// The model's times in nanoseconds, which are those of a large GPU. Only their ratios matter.
enum {
  LAUNCH_TIME = 6000,       // the host's part, which overlaps the device's
  START_TIME = 3500,        // from a launch's end until the next has its first batch
  WAIT_TIME = 800,          // in the place of both, where a tile waits for others
  BATCH_TIME = 1400,        // a full batch, without its levels
  STEP_TIME = 120,          // a level within a batch
  THIN_LEVEL_TIME = 1500,   // a level that solve_levels takes without a launch
  WAITING_LEVEL_TIME = 600, // a level of the sync-free solve
  SHORT_SOLVE_TIME = 50000  // a solve that is too short to repay the search
};

typedef struct {
  const ocl_split *split;
  ocl_part part;
  const ocl_levels *levels;
  ocl_batch_size batch;
  ocl_tile_shape best;
  size_t best_time;
} search;

// A stage lasts as long as its slowest tile, or as all of them take on the compute units.
static ocl_status time_with_tiles(const search *s, const ocl_tile_table *t, size_t *time) {
  const size_t steps = ocl_min(t->shape.band_levels, s->levels->count) * STEP_TIME;
  const size_t room = s->batch.entries, units = ocl.device.compute_units;
  size_t stages;
  OCL_SCRATCH_ARRAY(cl_uint, stage_of);
  OCL_SCRATCH_ARRAY(size_t, heaviest);
  OCL_SCRATCH_ARRAY(size_t, total);
  OCL_TRY(ocl_tile_table_find_stages(t, &stage_of, &stages));
  OCL_TRY(ocl_host_allocate(stages + 1, sizeof *heaviest, &heaviest));
  OCL_TRY(ocl_host_allocate(stages + 1, sizeof *total, &total));
  for (size_t at = 0; at < ocl_tile_table_size(t); at++) {
    heaviest[stage_of[at]] = ocl_max(heaviest[stage_of[at]], t->cells[at].weight);
    total[stage_of[at]] += t->cells[at].weight;
  }
  *time = 2 * (size_t)LAUNCH_TIME; // to put the vectors in the tiles' order, and back
  for (size_t stage = 1; stage <= stages; stage++) {
    const size_t weight = ocl_max(heaviest[stage], total[stage] / units);
    const size_t work = steps + weight * BATCH_TIME / room;
    *time += ocl.can.patience ? WAIT_TIME + work : ocl_max(LAUNCH_TIME, START_TIME + work);
  }
  return OCL_OK;
}

static size_t time_without_tiles(const ocl_levels *levels) {
  size_t time = 0;
  if (ocl_sweeps_can_wait()) return LAUNCH_TIME + levels->count * WAITING_LEVEL_TIME;
  for (size_t level = 0; level < levels->count; level++)
    time += ocl_level_is_thin(levels->sizes[level]) ? THIN_LEVEL_TIME : LAUNCH_TIME;
  return time;
}

// Whether tiles are possible, and likely enough to win that a search is worth its time.
static bool deserves_search(const search *s) {
  const ocl_split *split = s->split;
  const ocl_levels *levels = s->levels;
  const size_t room = s->batch.entries, entries = split->csr->entries;
  if (2 * (split->longest_row + 1) > room) return false;
  if (entries + OCL_LEAST_ROW_WEIGHT * split->csr->rows > INT32_MAX) return false;
  // The sync-free solve spreads a wide level over the whole device at no cost. Tiles that wait can
  // keep up with it on wider levels than tiles that take launches.
  const size_t widest = ocl.can.patience ? BATCHES_IN_A_WIDE_LEVEL * room : room;
  if (ocl_sweeps_can_wait() && entries / 2 / levels->count > widest) return false;
  return time_without_tiles(levels) > SHORT_SOLVE_TIME;
}

// Tries a table, and all those with longer bands.
static ocl_status try_bands(search *s, const ocl_tile_table *t) {
  OCL_SCRATCH_TILE_TABLE(coarse);
  for (; t->shape.band_levels < OCL_MOST_STEPS; t = &coarse) {
    size_t time;
    OCL_TRY(time_with_tiles(s, t, &time));
    if (time < s->best_time) {
      s->best = t->shape;
      s->best_time = time;
    }
    if (t->bands == 1) break;
    OCL_TRY(ocl_tile_table_coarsen(t, OCL_BANDS, &coarse));
  }
  return OCL_OK;
}

// Tries the smallest tiles that have about this many ribbons, and then ever larger ones.
static ocl_status try_shapes(search *s, size_t ribbons) {
  const size_t chunk_rows = ocl_ceil_div(s->split->csr->rows, MOST_CELLS / ribbons);
  const ocl_tile_shape smallest = {
      .chunk_rows = ocl_max(s->batch.group, chunk_rows),
      .band_levels = ocl_max(FEWEST_BAND_LEVELS, ocl_ceil_div(s->levels->count, MOST_BANDS)),
      .ribbon_lines = ribbons > 1 ? ocl_ceil_div(s->levels->lines, ribbons) : 0};
  OCL_SCRATCH_TILE_TABLE(t);
  OCL_TRY(ocl_tile_table_survey(s->split, s->part, s->levels, smallest, &t));
  OCL_TRY(try_bands(s, &t));
  while (t.chunks * t.ribbons > 1) {
    OCL_TRY(ocl_tile_table_coarsen(&t, t.ribbons >= t.chunks ? OCL_RIBBONS : OCL_CHUNKS, &t));
    OCL_TRY(try_bands(s, &t));
  }
  return OCL_OK;
}

static ocl_status search_shapes(search *s) {
  s->best = (ocl_tile_shape){0};
  if (!deserves_search(s)) return OCL_OK;
  s->best_time = time_without_tiles(s->levels);
  OCL_TRY(try_shapes(s, 1));
  return s->levels->lines > 1 ? try_shapes(s, MOST_RIBBONS) : OCL_OK;
}

// The driver's limit is known only once the solver is built, and that build would be wasted on a
// triangle that gets no tiles. So the search first assumes full groups.
ocl_status ocl_tile_shape_choose(const ocl_split *split, ocl_part part, const ocl_levels *levels,
                                 ocl_tile_shape *shape) {
  const size_t full_group = (size_t)ocl.can.group;
  *shape = (ocl_tile_shape){0};
  if (!ocl.can.tiled_sweeps) return OCL_OK;
  search s = {
      .split = split, .part = part, .levels = levels, .batch = ocl_batch_size_for(full_group)};
  OCL_TRY(search_shapes(&s));
  if (s.best.chunk_rows) OCL_TRY(ocl_batch_size_within_limit(&s.batch));
  if (s.batch.group < full_group) OCL_TRY(search_shapes(&s));
  *shape = s.best;
  return OCL_OK;
}
