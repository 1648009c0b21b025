#ifndef OCL_PRODUCT_PATTERN_H
#define OCL_PRODUCT_PATTERN_H

#include "kernels/sparse/csr.h"

// Acquires the pattern of A B, with sorted rows and no values. The rows of A and B may be unsorted,
// and those of A may repeat a column.
ocl_status ocl_product_pattern(const ocl_csr *a, const ocl_csr *b, ocl_csr *c);

#endif
