// Operations of one vector with up to OCL_MULTI_VECTORS others, which pass over the one vector far
// less often than separate operations would.
#ifndef OCL_MULTI_H
#define OCL_MULTI_H

#include "kernels/fusion/step.h"

// Sets dots[j] to the sum of x conj(ys[j]) if it `conjugates`, and else of x ys[j], and waits for
// them. The bits of each do not depend on the other vectors.
ocl_status ocl_multi_dot(ocl_vector x, size_t count, const ocl_vector *ys, bool conjugates,
                         ocl_scalar *dots);

// Adds factors[j] xs[j] to y, for every j. The operation is deferred.
ocl_status ocl_multi_axpy(ocl_vector y, size_t count, const ocl_scalar *factors,
                          const ocl_vector *xs);

#endif
