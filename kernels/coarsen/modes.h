// The near null space: `count` vectors that the coarse levels must be able to represent. An array
// of modes holds all of one unknown's entries side by side.
#ifndef OCL_MODES_H
#define OCL_MODES_H

#include "kernels/coarsen/level.h"

// Sets one mode of `rows` unknowns from a vector. If that is absent, every `period`-th unknown from
// `phase` on gets 1, and the others 0.
ocl_status ocl_set_mode(ocl_buffer modes, size_t rows, size_t count, size_t mode, ocl_span vector,
                        size_t period, size_t phase);

// Acquires `by_node` for the modes of the rank's unknowns, with zeros where the weight is zero.
ocl_status ocl_spread_modes(ocl_level level, ocl_buffer weights, ocl_buffer modes, size_t count,
                            ocl_buffer *by_node);

// Each node's aggregate, as a 32-bit number below `count`, or `count` if it has none.
typedef struct {
  ocl_buffer labels; // by node
  size_t count;
} ocl_aggregates;

// Acquires `products` for a square matrix an aggregate: the weighted inner products of the modes,
// summed over those of its nodes that are the rank's own.
ocl_status ocl_multiply_modes(ocl_level level, ocl_aggregates aggregates, ocl_buffer weights,
                              ocl_buffer by_node, size_t count, ocl_buffer *products);

// Replaces the complete products of `own` aggregates from `first` on by their Cholesky factors R,
// which are the next level's modes. Acquires `coarse_modes` for a copy. A mode that depends on the
// ones before it gets a row of zeros.
ocl_status ocl_factor_modes(ocl_buffer products, size_t first, size_t own, size_t count,
                            ocl_buffer *coarse_modes);

#endif
