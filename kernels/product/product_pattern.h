// The symbolic phase of a sparse product, by expand-sort-compress (Bell, Dalton and Olson,
// "Exposing fine-grained parallelism in algebraic multigrid methods", SIAM J. Sci. Comput. 34(4),
// 2012).
#ifndef OCL_PRODUCT_PATTERN_H
#define OCL_PRODUCT_PATTERN_H

#include "kernels/sparse/csr.h"

// Acquires `c` for the pattern of A B, with sorted rows and no values. The rows of A and B may be
// unsorted, and those of A may repeat a column.
ocl_status ocl_product_pattern(const ocl_csr *a, const ocl_csr *b, ocl_csr *c);

#endif
