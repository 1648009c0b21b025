// The inverses of small square blocks along a matrix's diagonal.
#ifndef OCL_BLOCKS_H
#define OCL_BLOCKS_H

#include "kernels/sparse/csr.h"

// All zeros is no blocks.
typedef struct {
  size_t count, rows;
  ocl_buffer start, offset, inverse;
} ocl_blocks;

// `sizes` holds integers of 4 or 8 bytes. If it is NULL, every block has `size` rows.
ocl_status ocl_blocks_create(size_t count, const void *sizes, size_t index_bytes, size_t size,
                             ocl_blocks *blocks);
void ocl_blocks_release(ocl_blocks *blocks);

// By elimination with partial pivoting. Waits, to tell whether a block is singular or nearly so.
ocl_status ocl_blocks_invert(const ocl_blocks *blocks, const ocl_csr *csr, bool *is_singular);

// y = inverse x, or its transpose. The two must not overlap.
ocl_status ocl_blocks_apply(const ocl_blocks *blocks, bool transposes, ocl_span x, ocl_span y);

// Acquires `scaled` for the values of inverse A. The rows of each block must share their columns.
ocl_status ocl_blocks_scale(const ocl_blocks *blocks, const ocl_csr *csr, ocl_buffer *scaled);

// The arguments that a kernel declares with BLOCKS.
#define OCL_BLOCKS(blocks)                                                                         \
  ocl_int((blocks)->count), ocl_mem((blocks)->start), ocl_mem((blocks)->offset)

#endif
