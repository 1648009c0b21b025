// What the kernels of factors and sweeps share.
#include "kernels/sparse/csr_arguments.cl"

// Each row's entries in three parts. `bounds` holds where the middle one begins and ends.
enum { LOWER, UPPER, DIAGONAL };
#define SPLIT CSR_PATTERN, global const uint2 *bounds, index_t part
#define PART_BEGIN(row)                                                                            \
  (part == LOWER ? row_start[row] : part == UPPER ? bounds[row].y : bounds[row].x)
#define PART_END(row)                                                                              \
  (part == LOWER ? bounds[row].x : part == UPPER ? row_start[(row) + 1] : bounds[row].y)

// Square blocks along the diagonal. Block b has the rows from block_start[b], and its entries, row
// by row, from block_offset[b].
#define BLOCKS index_t blocks, global const index_t *block_start, global const index_t *block_offset
#define BLOCK_OF(row) row_of_entry(blocks, block_start, row)
