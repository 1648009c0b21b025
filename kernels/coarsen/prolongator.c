#include "kernels/coarsen/prolongator.h"

#include "kernels/product/product_pattern.h"
#include "kernels/sort/scan.h"
#include "kernels/sparse/tiling.h"

#include <stdio.h>

extern const char prolongator_cl[], smoothing_cl[];

OCL_KERNEL(prolongator_cl, mark_labelled);
OCL_KERNEL(prolongator_cl, list_labels);

// The map has a row for each node, with the column of its aggregate if it has one.
static ocl_status find_map(size_t nodes, ocl_aggregates aggregates, ocl_csr *map) {
  OCL_TRY(ocl_csr_acquire_pattern(nodes, aggregates.count, nodes, map));
#define MAP ocl_int(aggregates.count), ocl_mem(aggregates.labels), OCL_PATTERN(map)
  OCL_TRY(OCL_LAUNCH(mark_labelled, nodes, MAP));
  OCL_TRY(ocl_scan_for_total(map->row_start, nodes, &map->entries));
  return OCL_LAUNCH(list_labels, nodes, MAP);
}

static ocl_status find_tiles(const ocl_graph *graph, ocl_reach reach, ocl_aggregates aggregates,
                             ocl_csr *tiles) {
  ocl_csr strong = *ocl_graph_pattern(graph);
  OCL_SCRATCH(neighbours);
  OCL_SCRATCH_CSR(map);
  OCL_TRY(ocl_graph_list_strong(graph, reach, &neighbours));
  OCL_TRY(find_map(strong.columns, aggregates, &map));
  strong.column = neighbours;
  return ocl_product_pattern(&strong, &map, tiles);
}

ocl_status ocl_prolongator_pattern(const ocl_graph *graph, ocl_reach reach,
                                   ocl_aggregates aggregates, size_t mode_count, ocl_csr *p) {
  OCL_SCRATCH_CSR(tiles);
  if (graph->level.block * mode_count == 1) {
    OCL_TRY(find_tiles(graph, reach, aggregates, p));
    return ocl_csr_acquire_values(p);
  }
  OCL_TRY(find_tiles(graph, reach, aggregates, &tiles));
  return ocl_expand_pattern(&tiles, (ocl_tile){.height = graph->level.block, .width = mode_count},
                            p);
}

// Each work-item has sums in local memory for several runs, which make for small groups.
ocl_status ocl_prolongator_values(ocl_level level, const ocl_smoothing *smoothing,
                                  const ocl_csr *p) {
  enum { LARGEST_GROUP = 64, MOST_RUNS = 8, SUMS_AN_ITEM = 24 };
  const size_t count = smoothing->mode_count;
  const size_t runs = count < SUMS_AN_ITEM ? ocl_min(MOST_RUNS, SUMS_AN_ITEM / count) : 1;
  size_t group = ocl_min(LARGEST_GROUP, (size_t)ocl.can.tile_group);
  while (group > 1 && (runs * count + 2) * (group + 1) * ocl.scalar_bytes > ocl.can.local_memory)
    group /= 2;
  const size_t lanes = ocl_min(ocl_team_of(level.matrix), group);
  char defines[64];
  (void)snprintf(defines, sizeof defines, "#define MODES %zu\n#define RUNS %zu\n", count, runs);
  const ocl_kernel smooth_modes = {
      .source = smoothing_cl, .name = "smooth_modes", .defines = defines, .group = (int)group};
  return OCL_LAUNCH(smooth_modes, p->rows * lanes, OCL_LEVEL(level), ocl_int(lanes),
                    ocl_mem(p->row_start), ocl_mem(p->column), ocl_mem(p->value),
                    ocl_mem(smoothing->aggregates.labels), ocl_mem(smoothing->weights),
                    ocl_mem(smoothing->modes), ocl_mem(smoothing->factors),
                    ocl_value((ocl_scalar){smoothing->damping, 0}));
}
