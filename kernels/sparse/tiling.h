// Patterns that are made of dense tiles, as those of systems with several unknowns a node are.
#ifndef OCL_TILING_H
#define OCL_TILING_H

#include "kernels/sparse/csr.h"

typedef struct {
  size_t height, width;
} ocl_tile;

enum { OCL_LARGEST_TILE_SIDE = 8 };

// Bit n is set if tiles of that height, or that width, cover the pattern. Bit 1 always is.
typedef struct {
  unsigned heights, widths;
  bool is_sorted; // every row
} ocl_tilings;

ocl_status ocl_find_tilings(const ocl_csr *csr, ocl_tilings *tilings);

// The side of the largest square tiles that cover the pattern.
ocl_status ocl_find_block_size(const ocl_csr *csr, size_t *side);

// Acquires a pattern, without values, that has an entry for each tile.
ocl_status ocl_compress_pattern(const ocl_csr *csr, ocl_tile tile, ocl_csr *of_tiles);

// The reverse, with undefined values.
ocl_status ocl_expand_pattern(const ocl_csr *of_tiles, ocl_tile tile, ocl_csr *expanded);

// Fills such a matrix from host memory that holds square tile after tile, each by columns.
ocl_status ocl_upload_block_values(const void *values, size_t size, const ocl_csr *expanded);

#endif
