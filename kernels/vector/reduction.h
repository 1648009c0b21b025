// Reductions of one or two vectors. Each is one row of the table in reduction_table.h, and adds its
// terms in the order that tiles.h describes.
#ifndef OCL_REDUCTION_H
#define OCL_REDUCTION_H

#include "kernels/runtime/array.h"
#include "kernels/vector/reduction_table.h"

// Computes a reduction of x, or of x and y, and waits for it. `results` needs room for as many
// scalars as the reduction's row says.
ocl_status ocl_reduce(ocl_reduction_op op, ocl_vector x, ocl_vector y, ocl_scalar *results);

#endif
