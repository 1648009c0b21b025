// The full pattern of a symmetric matrix that is stored as one triangle.
#ifndef OCL_SYMMETRIC_H
#define OCL_SYMMETRIC_H

#include "kernels/sparse/csr.h"

// Acquires `symmetric` for the pattern of a square matrix's upper triangle together with its mirror
// image, with undefined values. The given rows may be unsorted.
ocl_status ocl_symmetric_pattern(const ocl_csr *csr, ocl_csr *symmetric);

#endif
