// The explicit inverse of a small matrix, such as that of a hierarchy's coarsest level.
#ifndef OCL_DENSE_INVERSE_H
#define OCL_DENSE_INVERSE_H

#include "kernels/dense/dense.h"

// Acquires `dense` for all the entries of a square matrix, stored by rows.
ocl_status ocl_dense_expand(const ocl_csr *csr, ocl_buffer *dense);

// Acquires `inverse` for the dense inverse of a small square matrix, stored by rows. There is no
// pivoting, so the matrix should be definite or semidefinite. An unknown whose pivot is lost in
// rounding is left out, which gives a singular matrix a generalized inverse with the same symmetry.
ocl_status ocl_dense_invert(const ocl_csr *csr, ocl_buffer *inverse);

#endif
