// Reductions of one or two vectors. Each adds in the order of tiles.h.
#ifndef OCL_REDUCTION_H
#define OCL_REDUCTION_H

#include "kernels/runtime/array.h"
#include "kernels/vector/reduction_table.h"

ocl_status ocl_reduce(ocl_reduction_op op, ocl_vector x, ocl_vector y, ocl_scalar *results);

#endif
