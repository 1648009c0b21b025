// Operations that treat each entry alone. Each is one row of a table.
#ifndef OCL_ELEMENTWISE_H
#define OCL_ELEMENTWISE_H

#include "kernels/runtime/array.h"
#include "kernels/vector/elementwise_table.h"

// The vectors are w, x and y, of one length. Any two may be the same, but may not partly overlap.
// The operation is deferred, so an error that comes later names `caller`, which must be static.
ocl_status ocl_elementwise(const char *caller, ocl_elementwise_op op,
                           const ocl_vector vectors[OCL_ELEMENTWISE_VECTORS],
                           const ocl_scalar scalars[OCL_ELEMENTWISE_SCALARS]);

// For scalars that are no vector's.
ocl_status ocl_scale_span(const char *caller, ocl_span span, size_t length, ocl_scalar factor);

#endif
