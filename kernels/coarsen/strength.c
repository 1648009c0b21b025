#include "kernels/coarsen/strength.h"

#include "kernels/product/product_pattern.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sparse/tiling.h"

extern const char strength_cl[];

OCL_KERNEL(strength_cl, weigh_rows);
OCL_KERNEL(strength_cl, map_to_nodes);
OCL_KERNEL(strength_cl, measure_blocks);
OCL_KERNEL(strength_cl, measure_entries);
OCL_KERNEL(strength_cl, keep_strong_connections);
OCL_KERNEL(strength_cl, record_shares);
OCL_KERNEL(strength_cl, count_crossings);

ocl_status ocl_weigh_rows(ocl_level level, ocl_buffer *weights, size_t *faulty_row) {
  const size_t rows = level.matrix->rows, lanes = ocl_team_of(level.matrix);
  OCL_SCRATCH(fault);
  OCL_TRY(ocl_acquire_by_node(level, level.block * ocl_real_size(ocl.settings.precision), weights));
  OCL_TRY(ocl_buffer_acquire_filled(1, (cl_uint)rows, &fault));
  OCL_TRY(OCL_LAUNCH(weigh_rows, rows * lanes, OCL_LEVEL(level), ocl_int(lanes), ocl_mem(*weights),
                     ocl_mem(fault)));
  return ocl_read_index(fault, 0, faulty_row);
}

// The nodes' pattern is a product: each node's rows, taken as one, times the map from unknowns to
// nodes.
static ocl_status merge_unknowns(ocl_level level, ocl_csr *of_nodes) {
  const ocl_csr *a = level.matrix;
  ocl_csr joined = *a;
  OCL_SCRATCH(node_start);
  OCL_SCRATCH_CSR(map);
  joined.rows = ocl_own_nodes(level);
  OCL_TRY(ocl_buffer_acquire((joined.rows + 1) * sizeof(cl_uint), &node_start));
  OCL_TRY(ocl_csr_acquire_pattern(a->columns, a->columns / level.block, a->columns, &map));
  OCL_TRY(OCL_LAUNCH(map_to_nodes, a->columns + 1, OCL_LEVEL(level), ocl_mem(node_start),
                     OCL_PATTERN(&map)));
  joined.row_start = node_start;
  return ocl_product_pattern(&joined, &map, of_nodes);
}

static ocl_status find_node_pattern(ocl_level level, ocl_csr *of_nodes) {
  ocl_tilings tilings;
  OCL_TRY(ocl_find_tilings(level.matrix, &tilings));
  if (level.block <= OCL_LARGEST_TILE_SIDE && (tilings.heights & tilings.widths) >> level.block & 1)
    return ocl_compress_pattern(level.matrix,
                                (ocl_tile){.height = level.block, .width = level.block}, of_nodes);
  return merge_unknowns(level, of_nodes);
}

ocl_status ocl_graph_build(ocl_level level, ocl_buffer weights, ocl_graph *graph) {
  graph->level = level;
  if (level.block > 1) OCL_TRY(find_node_pattern(level, &graph->of_nodes));
  const ocl_csr *pattern = ocl_graph_pattern(graph);
  const size_t lanes = ocl_team_of(pattern);
  OCL_TRY(ocl_buffer_acquire(pattern->entries * sizeof(cl_float), &graph->strength));
  OCL_TRY(ocl_acquire_by_node(level, sizeof(cl_float), &graph->strongest));
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &graph->has_signs));
#define MEASURE OCL_LEVEL(level), OCL_GRAPH(graph), ocl_int(lanes), ocl_mem(weights)
  if (level.block == 1)
    return OCL_LAUNCH(measure_entries, pattern->rows * lanes, MEASURE, ocl_int(level.ignores_signs),
                      ocl_mem(graph->has_signs));
  const bool has_whole_blocks =
      pattern->entries * level.block * level.block == level.matrix->entries;
  return OCL_LAUNCH(measure_blocks, pattern->rows * lanes, MEASURE, ocl_int(has_whole_blocks));
}

ocl_status ocl_graph_list_strong(const ocl_graph *graph, ocl_reach reach, ocl_buffer *neighbours) {
  const ocl_csr *pattern = ocl_graph_pattern(graph);
  const size_t lanes = ocl_team_of(pattern);
  OCL_TRY(ocl_buffer_acquire(pattern->entries * sizeof(cl_uint), neighbours));
  return OCL_LAUNCH(keep_strong_connections, pattern->rows * lanes, OCL_GRAPH(graph),
                    ocl_int(lanes), ocl_bytes(&reach.share, sizeof reach.share),
                    ocl_int(reach.longest), ocl_mem(*neighbours));
}

ocl_status ocl_graph_record(const ocl_graph *graph, ocl_buffer *shares) {
  const ocl_csr *pattern = ocl_graph_pattern(graph);
  const size_t lanes = ocl_team_of(pattern);
  OCL_TRY(ocl_buffer_acquire(pattern->entries, shares));
  return OCL_LAUNCH(record_shares, pattern->rows * lanes, OCL_GRAPH(graph), ocl_int(lanes),
                    ocl_mem(*shares));
}

ocl_status ocl_graph_count_crossings(const ocl_graph *graph, ocl_buffer shares, float threshold,
                                     size_t *count) {
  const ocl_csr *pattern = ocl_graph_pattern(graph);
  const size_t lanes = ocl_team_of(pattern);
  OCL_SCRATCH(counter);
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &counter));
  OCL_TRY(OCL_LAUNCH(count_crossings, pattern->rows * lanes, OCL_GRAPH(graph), ocl_int(lanes),
                     ocl_mem(shares), ocl_bytes(&threshold, sizeof threshold), ocl_mem(counter)));
  return ocl_read_index(counter, 0, count);
}

void ocl_graph_release(ocl_graph *graph) {
  ocl_csr_release(&graph->of_nodes);
  ocl_buffer_release(&graph->strength);
  ocl_buffer_release(&graph->strongest);
  ocl_buffer_release(&graph->has_signs);
}
