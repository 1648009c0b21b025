#include "kernels/coarsen/prolongator.h"

#include "kernels/product/product_pattern.h"
#include "kernels/sort/scan.h"
#include "kernels/sparse/tiling.h"

extern const char prolongator_cl[];

OCL_KERNEL(prolongator_cl, keep_strong_connections);
OCL_KERNEL(prolongator_cl, mark_labelled);
OCL_KERNEL(prolongator_cl, list_labels);
OCL_KERNEL(prolongator_cl, smooth_modes);
OCL_KERNEL(prolongator_cl, divide_by_factors);

// A row for each node, with the column of its aggregate if it has one.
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
  const size_t lanes = ocl_lanes_for(&strong);
  OCL_SCRATCH(neighbours);
  OCL_SCRATCH_CSR(map);
  OCL_TRY(ocl_buffer_acquire(strong.entries * sizeof(cl_uint), &neighbours));
  OCL_TRY(OCL_LAUNCH(keep_strong_connections, strong.rows * lanes, OCL_GRAPH(graph), ocl_int(lanes),
                     ocl_bytes(&reach.share, sizeof reach.share), ocl_int(reach.longest),
                     ocl_mem(neighbours)));
  OCL_TRY(find_map(strong.columns, aggregates, &map));
  strong.column = neighbours;
  return ocl_product_pattern(&strong, &map, tiles);
}

ocl_status ocl_prolongator_pattern(const ocl_graph *graph, ocl_reach reach,
                                   ocl_aggregates aggregates, size_t mode_count, ocl_csr *p) {
  OCL_SCRATCH_CSR(tiles);
  OCL_TRY(find_tiles(graph, reach, aggregates, &tiles));
  return ocl_expand_pattern(&tiles, (ocl_tile){.height = graph->level.block, .width = mode_count},
                            p);
}

ocl_status ocl_prolongator_values(ocl_level level, const ocl_smoothing *smoothing,
                                  const ocl_csr *p) {
  const size_t count = smoothing->mode_count;
#define PROLONGATOR                                                                                \
  ocl_int(p->entries), ocl_mem(p->row_start), ocl_mem(p->column), ocl_mem(p->value), ocl_int(count)
  OCL_TRY(OCL_LAUNCH(smooth_modes, p->entries, OCL_LEVEL(level), PROLONGATOR,
                     ocl_mem(smoothing->aggregates.labels), ocl_mem(smoothing->weights),
                     ocl_mem(smoothing->modes), ocl_value((ocl_scalar){smoothing->damping, 0})));
  return OCL_LAUNCH(divide_by_factors, p->entries / count, PROLONGATOR,
                    ocl_mem(smoothing->factors));
}
