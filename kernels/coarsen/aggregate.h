// Aggregates grow around roots that are more than two strong links apart. Nodes compete to be roots
// by a hash of their global index, so the outcome depends on no timing and on no partition.
#ifndef OCL_AGGREGATE_H
#define OCL_AGGREGATE_H

#include "kernels/coarsen/strength.h"

// All buffers are by node. Keys have 4 bytes, and global labels 8.
typedef struct {
  const ocl_graph *graph;
  float threshold;       // the share that makes a link strong
  ocl_buffer keys, near; // `near` is the greatest key within one link
  ocl_buffer labels;     // each node's aggregate, or -1
} ocl_election;

ocl_status ocl_election_open(ocl_election *election, cl_long first_node);

// A round is these two. They repeat until no rank `has_candidates`.
ocl_status ocl_election_spread(const ocl_election *election);
ocl_status ocl_election_decide(const ocl_election *election, bool *has_candidates);

// The first acquires `places` for the number of roots before each own node, which the second needs.
ocl_status ocl_count_roots(const ocl_election *election, ocl_buffer *places, size_t *roots);
ocl_status ocl_label_roots(ocl_election *election, ocl_buffer places, cl_long first_label);

// Each node without a label joins the aggregate that it is most strongly linked to. After two such
// steps, only nodes with no link at all have none.
ocl_status ocl_join_aggregates(ocl_election *election);

void ocl_election_release(ocl_election *election);

#endif
