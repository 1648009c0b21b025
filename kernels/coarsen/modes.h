// The near null space: `count` vectors that the coarse levels must be able to represent. An array
// of modes holds all of one unknown's entries side by side.
#ifndef OCL_MODES_H
#define OCL_MODES_H

#include "kernels/coarsen/level.h"

// Sets one of `count` modes of `rows` unknowns from a vector. If the vector is absent, every
// `period`-th unknown from `phase` on gets 1, and the others get 0.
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

// Acquires `products` for the Gram matrix of the modes on each aggregate: their `count` x `count`
// weighted inner products, summed over those of its nodes that are the rank's own.
ocl_status ocl_multiply_modes(ocl_level level, ocl_aggregates aggregates, ocl_buffer weights,
                              ocl_buffer by_node, size_t count, ocl_buffer *products);

// Replaces the complete Gram matrices of `own` aggregates from `first` on by their Cholesky factors
// R, as in Cholesky QR. These are the next level's modes, and it acquires `coarse_modes` for a copy
// of them. A mode that depends on the ones before it gets a row of zeros.
ocl_status ocl_factor_modes(ocl_buffer products, size_t first, size_t own, size_t count,
                            ocl_buffer *coarse_modes);

#endif
