#include "kernels/coarsen/aggregate.h"

#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"

extern const char aggregate_cl[];

OCL_KERNEL(aggregate_cl, draw_keys);
OCL_KERNEL(aggregate_cl, propagate_keys);
OCL_KERNEL(aggregate_cl, decide);
OCL_KERNEL(aggregate_cl, mark_roots);
OCL_KERNEL(aggregate_cl, label_roots);
OCL_KERNEL(aggregate_cl, join_aggregates);

#define LAUNCH_ON_NODES(kernel, mis2, ...)                                                         \
  OCL_LAUNCH(kernel, ocl_own_nodes((mis2)->graph->level), OCL_GRAPH((mis2)->graph),                \
             ocl_bytes(&(mis2)->threshold, sizeof(cl_float)), __VA_ARGS__)

ocl_status ocl_mis2_begin(ocl_mis2 *mis2, cl_long first_node) {
  const ocl_level level = mis2->graph->level;
  OCL_TRY(ocl_acquire_by_node(level, sizeof(cl_uint), &mis2->keys));
  OCL_TRY(ocl_acquire_by_node(level, sizeof(cl_uint), &mis2->near));
  return LAUNCH_ON_NODES(draw_keys, mis2, ocl_long(first_node), ocl_mem(mis2->keys),
                         ocl_mem(mis2->near));
}

ocl_status ocl_mis2_propagate(const ocl_mis2 *mis2) {
  return LAUNCH_ON_NODES(propagate_keys, mis2, ocl_mem(mis2->keys), ocl_mem(mis2->near));
}

ocl_status ocl_mis2_decide(const ocl_mis2 *mis2, bool *has_candidates) {
  size_t found = 0;
  OCL_SCRATCH(flag);
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &flag));
  OCL_TRY(LAUNCH_ON_NODES(decide, mis2, ocl_mem(mis2->keys), ocl_mem(mis2->near), ocl_mem(flag)));
  OCL_TRY(ocl_read_index(flag, 0, &found));
  *has_candidates = found;
  return OCL_OK;
}

ocl_status ocl_count_roots(const ocl_mis2 *mis2, ocl_buffer *places, size_t *roots) {
  const size_t nodes = ocl_own_nodes(mis2->graph->level);
  OCL_TRY(ocl_buffer_acquire((nodes + 1) * sizeof(cl_uint), places));
  OCL_TRY(LAUNCH_ON_NODES(mark_roots, mis2, ocl_mem(mis2->keys), ocl_mem(*places)));
  return ocl_scan_for_total(*places, nodes, roots);
}

ocl_status ocl_label_roots(ocl_mis2 *mis2, ocl_buffer places, cl_long first_label) {
  OCL_TRY(ocl_acquire_by_node(mis2->graph->level, sizeof(cl_long), &mis2->labels));
  return LAUNCH_ON_NODES(label_roots, mis2, ocl_mem(places), ocl_long(first_label),
                         ocl_mem(mis2->labels));
}

ocl_status ocl_join_aggregates(ocl_mis2 *mis2) {
  OCL_SCRATCH(joined);
  OCL_TRY(ocl_acquire_by_node(mis2->graph->level, sizeof(cl_long), &joined));
  OCL_TRY(LAUNCH_ON_NODES(join_aggregates, mis2, ocl_mem(mis2->labels), ocl_mem(joined)));
  ocl_buffer_move(&joined, &mis2->labels);
  return OCL_OK;
}

void ocl_mis2_release(ocl_mis2 *mis2) {
  ocl_buffer_release(&mis2->keys);
  ocl_buffer_release(&mis2->near);
  ocl_buffer_release(&mis2->labels);
}
