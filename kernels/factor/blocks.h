// The inverses of small square blocks along a matrix's diagonal.
#ifndef OCL_BLOCKS_H
#define OCL_BLOCKS_H

#include "kernels/sparse/csr.h"

// All zeros is no blocks.
typedef struct {
  size_t count, rows;
  ocl_buffer start, offset, inverse;
} ocl_blocks;

// Acquires `count` consecutive blocks, whose inverses are still undefined. `sizes` is a host array
// of their rows, in integers of 4 or 8 bytes. If it is NULL, every block has `size` rows.
ocl_status ocl_blocks_create(size_t count, const void *sizes, size_t index_bytes, size_t size,
                             ocl_blocks *blocks);

// Releases the blocks' buffers and zeroes the struct.
void ocl_blocks_release(ocl_blocks *blocks);

// Inverts the matrix's diagonal blocks, by Gauss-Jordan elimination with partial pivoting. It
// waits, to tell whether a block is singular or nearly so.
ocl_status ocl_blocks_invert(const ocl_blocks *blocks, const ocl_csr *csr, bool *is_singular);

// Queues y = D^-1 x, where D is the block diagonal, or y = D^-T x if it `transposes`. The spans
// must not overlap.
ocl_status ocl_blocks_apply(const ocl_blocks *blocks, bool transposes, ocl_span x, ocl_span y);

// Acquires `scaled` for the values of D^-1 A, where D is the block diagonal. The rows of each block
// must share their columns.
ocl_status ocl_blocks_scale(const ocl_blocks *blocks, const ocl_csr *csr, ocl_buffer *scaled);

// The arguments that a kernel declares with BLOCKS.
#define OCL_BLOCKS(blocks)                                                                         \
  ocl_int((blocks)->count), ocl_mem((blocks)->start), ocl_mem((blocks)->offset)

#endif
