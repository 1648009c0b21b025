#include "kernels/factor/tile_layout.h"

#include "kernels/runtime/scratch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/runs.h"
#include "kernels/sort/scan.h"
#include "kernels/sort/sort.h"

#include <stdio.h>

extern const char tile_layout_cl[];

enum { BATCH_BYTES = 32, MOST_PASSES = 4 }; // both follow from the struct in tile_batch.cl

ocl_batch_size ocl_batch_size_for(size_t group) {
  const size_t entry = ocl.scalar_bytes + sizeof(cl_ushort);
  const size_t pass = group * (ocl.scalar_bytes + OCL_LEAST_ROW_WEIGHT * entry);
  const size_t spare =
      4 * entry; // for one more row, one more entry and a ticket, and to align them
  const size_t passes = ocl_min(MOST_PASSES, (ocl.can.local_memory - spare) / pass);
  return (ocl_batch_size){
      .group = group, .passes = passes, .entries = passes * group * OCL_LEAST_ROW_WEIGHT};
}

ocl_kernel ocl_tile_kernel(const char *source, const char *name, ocl_batch_size size) {
  static char defines[96];
  (void)snprintf(defines, sizeof defines,
                 "#define PASSES %zu\n#define BATCH_ENTRIES %zu\n#define WAITS %d\n", size.passes,
                 size.entries, ocl.can.patience != 0);
  return (ocl_kernel){.source = source, .name = name, .defines = defines, .group = (int)size.group};
}

// A counting sort by stage, which replaces each tile's stage by its number.
static ocl_status number_tiles(const ocl_tile_table *table, cl_uint *of_cell, ocl_tile_layout *t) {
  OCL_TRY(ocl_host_allocate(t->stages + 2, sizeof(cl_uint), &t->stage_start));
  cl_uint *next = t->stage_start;
  for (size_t at = 0; at < ocl_tile_table_size(table); at++)
    if (table->cells[at].weight) next[of_cell[at] + 1]++;
  for (size_t stage = 1; stage <= t->stages; stage++) next[stage + 1] += next[stage];
  // The table's stages begin with 1 and ours with 0, so each counter ends as the start of ours.
  for (size_t at = 0; at < ocl_tile_table_size(table); at++)
    if (table->cells[at].weight) of_cell[at] = next[of_cell[at]]++;
  t->count = next[t->stages];
  return OCL_OK;
}

ocl_status ocl_tile_layout_schedule(const ocl_split *split, ocl_part part, const ocl_levels *levels,
                                    ocl_tile_shape shape, ocl_tile_layout *t, ocl_buffer *tile_of) {
  OCL_SCRATCH_TILE_TABLE(table);
  OCL_SCRATCH_ARRAY(cl_uint, of_cell);
  t->rows = split->csr->rows;
  OCL_TRY(ocl_batch_size_within_limit(&t->batch));
  OCL_TRY(ocl_tile_table_survey(split, part, levels, shape, &table));
  OCL_TRY(ocl_tile_table_find_stages(&table, &of_cell, &t->stages));
  OCL_TRY(number_tiles(&table, of_cell, t));
  return ocl_tile_table_look_up(split, part, levels, &table, of_cell, tile_of);
}

// Acquires `position` for where each place is in the order by level, and `tile_start` for the first
// place of each tile. The sort is stable, so a tile's rows stay in that order.
static ocl_status sort_by_tile(const ocl_tile_layout *t, ocl_level_order order, ocl_buffer tile_of,
                               ocl_buffer *position, ocl_buffer *tile_start) {
  const ocl_kernel kernel = ocl_tile_kernel(tile_layout_cl, "list_tiles", t->batch);
  OCL_SCRATCH(tiles);
  OCL_TRY(ocl_buffer_acquire(t->rows * sizeof(cl_uint), &tiles));
  OCL_TRY(OCL_LAUNCH(kernel, t->rows, ocl_int(t->rows), ocl_mem(order.row), ocl_mem(tile_of),
                     ocl_mem(tiles)));
  OCL_TRY(ocl_sort_for_order(tiles, sizeof(cl_uint), t->rows, ocl_bits_for(t->count), position));
  const ocl_sorted_keys sorted = {.keys = tiles, .key_bytes = sizeof(cl_uint), .count = t->rows};
  return ocl_find_numbered_runs(sorted, 0, t->count, tile_start);
}

// Every batch but a tile's last is full of rows, or more than half full of entries.
static size_t most_batches(const ocl_tile_layout *t, size_t entries) {
  return t->count + t->rows / (t->batch.passes * t->batch.group) + 2 * entries / t->batch.entries;
}

ocl_status ocl_tile_layout_create(const ocl_split *split, ocl_part part, ocl_level_order order,
                                  ocl_buffer tile_of, ocl_tile_layout *t,
                                  ocl_sweep_entries *entries) {
  const ocl_kernel place = ocl_tile_kernel(tile_layout_cl, "place_in_tiles", t->batch),
                   cut = ocl_tile_kernel(tile_layout_cl, "cut_batches", t->batch),
                   fill = ocl_tile_kernel(tile_layout_cl, "fill_batches", t->batch);
  const size_t rows = t->rows, tiles = t->count;
  size_t batches;
  OCL_SCRATCH(position);
  OCL_SCRATCH(tile_start);
  OCL_SCRATCH(place_of);
  OCL_SCRATCH(entry_start);
  OCL_SCRATCH(count);
  OCL_TRY(sort_by_tile(t, order, tile_of, &position, &tile_start));

  OCL_TRY(ocl_buffer_acquire(rows * sizeof(cl_uint), &t->row));
  OCL_TRY(ocl_buffer_acquire(rows * sizeof(cl_uint), &place_of));
  OCL_TRY(ocl_buffer_acquire((rows + 1) * sizeof(cl_uint), &entry_start));
  OCL_TRY(OCL_LAUNCH(place, rows, OCL_SPLIT(split, part), ocl_mem(order.row), ocl_mem(position),
                     ocl_mem(t->row), ocl_mem(place_of), ocl_mem(entry_start)));
  OCL_TRY(ocl_scan_for_total(entry_start, rows, &entries->count));

  OCL_TRY(ocl_buffer_acquire(most_batches(t, entries->count) * BATCH_BYTES, &t->batches));
  OCL_TRY(ocl_buffer_acquire_filled(1, (cl_uint)tiles, &count));
  OCL_TRY(OCL_LAUNCH(cut, tiles, ocl_int(tiles), ocl_mem(tile_start), ocl_mem(entry_start),
                     ocl_mem(position), ocl_mem(order.level), ocl_mem(count), ocl_mem(t->batches)));
  OCL_TRY(ocl_read_index(count, 0, &batches));

  OCL_TRY(ocl_buffer_acquire(entries->count * sizeof(cl_uint), &entries->input));
  OCL_TRY(ocl_buffer_acquire(entries->count * sizeof(cl_uint), &entries->source));
  OCL_TRY(ocl_buffer_acquire(rows * sizeof(cl_ulong), &t->tasks));
  OCL_TRY(ocl_buffer_acquire((4 * rows + 1) * ocl.scalar_bytes, &t->vectors));
  return OCL_LAUNCH_GROUPS(fill, batches, OCL_SPLIT(split, part), ocl_mem(t->batches),
                           ocl_mem(entry_start), ocl_mem(position), ocl_mem(order.level),
                           ocl_mem(t->row), ocl_mem(place_of), ocl_mem(order.rank_of),
                           ocl_mem(entries->input), ocl_mem(entries->source), ocl_mem(t->tasks));
}

void ocl_tile_layout_release(ocl_tile_layout *t) {
  ocl_buffer *buffers[] = {&t->batches, &t->tasks, &t->row, &t->vectors};
  for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) ocl_buffer_release(buffers[i]);
  free(t->stage_start);
  *t = (ocl_tile_layout){0};
}
