// One vector against many, which reads the one only once.
#ifndef OCL_MULTI_H
#define OCL_MULTI_H

#include "kernels/fusion/step.h"

// dots[j] = sum of x conj(ys[j]), or of x ys[j]. Its bits do not depend on the other vectors.
ocl_status ocl_multi_dot(ocl_vector x, size_t count, const ocl_vector *ys, bool conjugates,
                         ocl_scalar *dots);

// y += factors[j] xs[j], for every j.
ocl_status ocl_multi_axpy(ocl_vector y, size_t count, const ocl_scalar *factors,
                          const ocl_vector *xs);

#endif
