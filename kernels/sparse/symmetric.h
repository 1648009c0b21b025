#ifndef OCL_SYMMETRIC_H
#define OCL_SYMMETRIC_H

#include "kernels/sparse/csr.h"

// The pattern of a square matrix's upper triangle and its mirror image. Rows may be unsorted.
ocl_status ocl_symmetric_pattern(const ocl_csr *csr, ocl_csr *symmetric);

#endif
