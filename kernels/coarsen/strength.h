// How strongly a level's nodes are connected.
#ifndef OCL_STRENGTH_H
#define OCL_STRENGTH_H

#include "kernels/coarsen/level.h"

// Acquires `weights`, by node, for a real number an unknown: the magnitude of its diagonal entry.
// It is zero if that entry outweighs the rest of the row, as in a Dirichlet row; a smoother alone
// solves those. `faulty_row` is the first with entries but a zero diagonal, or the count of rows.
ocl_status ocl_weigh_rows(ocl_level level, ocl_buffer *weights, size_t *faulty_row);

// A connection is the Frobenius norm of a block, once the matrix is scaled to a diagonal of ones.
// It is strong if it reaches a given share of its node's strongest.
typedef struct {
  ocl_level level;
  ocl_csr of_nodes;     // absent if a node has one unknown
  ocl_buffer strength;  // a float for each entry of the nodes' pattern
  ocl_buffer strongest; // a float by node
} ocl_graph;

ocl_status ocl_graph_build(ocl_level level, ocl_buffer weights, ocl_graph *graph);
void ocl_graph_release(ocl_graph *graph);

static inline const ocl_csr *ocl_graph_pattern(const ocl_graph *graph) {
  return graph->level.block > 1 ? &graph->of_nodes : graph->level.matrix;
}

// The arguments that a kernel declares with GRAPH.
#define OCL_GRAPH(graph)                                                                           \
  OCL_PATTERN(ocl_graph_pattern(graph)), ocl_int((graph)->level.below),                            \
      ocl_mem((graph)->strength), ocl_mem((graph)->strongest)

#endif
