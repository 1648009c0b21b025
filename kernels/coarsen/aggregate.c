#include "kernels/coarsen/aggregate.h"

#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"

extern const char aggregate_cl[];

OCL_KERNEL(aggregate_cl, draw_keys);
OCL_KERNEL(aggregate_cl, spread_keys);
OCL_KERNEL(aggregate_cl, decide);
OCL_KERNEL(aggregate_cl, mark_roots);
OCL_KERNEL(aggregate_cl, label_roots);
OCL_KERNEL(aggregate_cl, join_aggregates);

#define LAUNCH_ON_NODES(kernel, election, ...)                                                     \
  OCL_LAUNCH(kernel, ocl_own_nodes((election)->graph->level), OCL_GRAPH((election)->graph),        \
             ocl_bytes(&(election)->threshold, sizeof(cl_float)), __VA_ARGS__)

ocl_status ocl_election_open(ocl_election *election, cl_long first_node) {
  const ocl_level level = election->graph->level;
  OCL_TRY(ocl_acquire_by_node(level, sizeof(cl_uint), &election->keys));
  OCL_TRY(ocl_acquire_by_node(level, sizeof(cl_uint), &election->near));
  return LAUNCH_ON_NODES(draw_keys, election, ocl_long(first_node), ocl_mem(election->keys),
                         ocl_mem(election->near));
}

ocl_status ocl_election_spread(const ocl_election *election) {
  return LAUNCH_ON_NODES(spread_keys, election, ocl_mem(election->keys), ocl_mem(election->near));
}

ocl_status ocl_election_decide(const ocl_election *election, bool *has_candidates) {
  size_t found = 0;
  OCL_SCRATCH(flag);
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &flag));
  OCL_TRY(LAUNCH_ON_NODES(decide, election, ocl_mem(election->keys), ocl_mem(election->near),
                          ocl_mem(flag)));
  OCL_TRY(ocl_read_index(flag, 0, &found));
  *has_candidates = found;
  return OCL_OK;
}

ocl_status ocl_count_roots(const ocl_election *election, ocl_buffer *places, size_t *roots) {
  const size_t nodes = ocl_own_nodes(election->graph->level);
  OCL_TRY(ocl_buffer_acquire((nodes + 1) * sizeof(cl_uint), places));
  OCL_TRY(LAUNCH_ON_NODES(mark_roots, election, ocl_mem(election->keys), ocl_mem(*places)));
  return ocl_scan_for_total(*places, nodes, roots);
}

ocl_status ocl_label_roots(ocl_election *election, ocl_buffer places, cl_long first_label) {
  OCL_TRY(ocl_acquire_by_node(election->graph->level, sizeof(cl_long), &election->labels));
  return LAUNCH_ON_NODES(label_roots, election, ocl_mem(places), ocl_long(first_label),
                         ocl_mem(election->labels));
}

ocl_status ocl_join_aggregates(ocl_election *election) {
  OCL_SCRATCH(joined);
  OCL_TRY(ocl_acquire_by_node(election->graph->level, sizeof(cl_long), &joined));
  OCL_TRY(LAUNCH_ON_NODES(join_aggregates, election, ocl_mem(election->labels), ocl_mem(joined)));
  ocl_buffer_move(&joined, &election->labels);
  return OCL_OK;
}

void ocl_election_release(ocl_election *election) {
  ocl_buffer_release(&election->keys);
  ocl_buffer_release(&election->near);
  ocl_buffer_release(&election->labels);
}
