// Operations that treat each entry alone. Each is one row of the table in elementwise_table.h.
#ifndef OCL_ELEMENTWISE_H
#define OCL_ELEMENTWISE_H

#include "kernels/runtime/array.h"
#include "kernels/vector/elementwise_table.h"

// Applies an operation to the vectors w, x and y, which have one length. Any two may be the same,
// but they may not partly overlap. The operation is deferred, so an error that comes later names
// `caller`, which must be a static string.
ocl_status ocl_elementwise(const char *caller, ocl_elementwise_op op,
                           const ocl_vector vectors[OCL_ELEMENTWISE_VECTORS],
                           const ocl_scalar scalars[OCL_ELEMENTWISE_SCALARS]);

// Multiplies `length` scalars that belong to no vector, such as a matrix's values, by a factor. It
// is deferred, as ocl_elementwise() is.
ocl_status ocl_scale_span(const char *caller, ocl_span span, size_t length, ocl_scalar factor);

#endif
