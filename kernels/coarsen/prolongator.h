// P = (I - damping D^-1 A) T. An aggregate's columns of T are its nodes' modes times R^-1.
//
// A row of P reaches only the aggregates of its node's stronger connections. A connection to any
// other counts as if it stayed within the node's own aggregate, so P still represents every mode
// that A annihilates, and stays sparse where the problem is anisotropic.
#ifndef OCL_PROLONGATOR_H
#define OCL_PROLONGATOR_H

#include "kernels/coarsen/modes.h"
#include "kernels/coarsen/strength.h"

// Acquires P, with undefined values. `share` makes a connection strong.
ocl_status ocl_prolongator_pattern(const ocl_graph *graph, float share, ocl_aggregates aggregates,
                                   size_t mode_count, ocl_csr *p);

typedef struct {
  ocl_aggregates aggregates;
  ocl_buffer weights, modes; // by node
  ocl_buffer factors;        // R of each aggregate
  size_t mode_count;
  double damping;
} ocl_smoothing;

ocl_status ocl_prolongator_values(ocl_level level, const ocl_smoothing *smoothing,
                                  const ocl_csr *p);

#endif
