// Aggregates grow around roots that are more than two strong connections apart. Nodes compete to be
// roots by a hash of their global index, so the outcome depends on no timing and on no partition.
#ifndef OCL_AGGREGATE_H
#define OCL_AGGREGATE_H

#include "kernels/coarsen/strength.h"

// All buffers are by node. Keys have 4 bytes, and global labels 8.
typedef struct {
  const ocl_graph *graph;
  float threshold;       // the share that makes a connection strong
  ocl_buffer keys, near; // `near` is the greatest key within one connection
  ocl_buffer labels;     // each node's aggregate, or -1
} ocl_mis2;

ocl_status ocl_mis2_begin(ocl_mis2 *mis2, cl_long first_node);

// A round is these two. They repeat until no rank `has_candidates`.
ocl_status ocl_mis2_propagate(const ocl_mis2 *mis2);
ocl_status ocl_mis2_decide(const ocl_mis2 *mis2, bool *has_candidates);

// The first acquires `places` for the number of roots before each own node, which the second needs.
ocl_status ocl_count_roots(const ocl_mis2 *mis2, ocl_buffer *places, size_t *roots);
ocl_status ocl_label_roots(ocl_mis2 *mis2, ocl_buffer places, cl_long first_label);

// Each node without a label joins the aggregate that it is most strongly connected to. After two
// such steps, only nodes with no connection at all have none.
ocl_status ocl_join_aggregates(ocl_mis2 *mis2);

void ocl_mis2_release(ocl_mis2 *mis2);

#endif
