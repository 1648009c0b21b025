// Patterns that are made of small dense blocks, as those of systems with several unknowns at a node
// are. Such a block is called a tile here, since "block" also names the parts of a distributed
// matrix.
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

// Finds which heights and widths of tile cover the pattern exactly, and waits for the answer.
ocl_status ocl_find_tilings(const ocl_csr *csr, ocl_tilings *tilings);

// Gives the side of the largest square tiles that cover the pattern, and waits for it.
ocl_status ocl_find_block_size(const ocl_csr *csr, size_t *side);

// Acquires `of_tiles` for a pattern, without values, that has one entry for each tile. Such tiles
// must cover the pattern.
ocl_status ocl_compress_pattern(const ocl_csr *csr, ocl_tile tile, ocl_csr *of_tiles);

// Acquires `expanded` for the pattern that has a whole tile for each entry of `of_tiles`, with
// undefined values.
ocl_status ocl_expand_pattern(const ocl_csr *of_tiles, ocl_tile tile, ocl_csr *expanded);

// Fills an expanded matrix from host memory in the layout of PETSc's BAIJ: one `size` x `size` tile
// after another, each stored by columns.
ocl_status ocl_upload_block_values(const void *values, size_t size, const ocl_csr *expanded);

#endif
