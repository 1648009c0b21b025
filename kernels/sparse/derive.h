// Matrices that are made from others.
#ifndef OCL_DERIVE_H
#define OCL_DERIVE_H

#include "kernels/sparse/csr.h"

// The pattern of a square matrix's upper triangle and its mirror image. Rows may be unsorted.
ocl_status ocl_symmetric_pattern(const ocl_csr *csr, ocl_csr *symmetric);

// A pattern in which each entry of `of_blocks` has become a square block.
ocl_status ocl_expand_pattern(const ocl_csr *of_blocks, size_t size, ocl_csr *expanded);

// Fills such a matrix from host memory that holds block after block, each by columns.
ocl_status ocl_upload_block_values(const void *values, size_t size, const ocl_csr *expanded);

#endif
