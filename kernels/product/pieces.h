// A large product works through its rows in pieces, so that its workspace stays bounded.
#ifndef OCL_PIECES_H
#define OCL_PIECES_H

#include "kernels/runtime/queue.h"

typedef struct {
  size_t first_row, end_row;
  size_t first, count; // of the items that its rows hold
} ocl_piece;

typedef struct {
  size_t count;
  ocl_piece *list;
} ocl_pieces;

// Returns the most items of 8 bytes that a piece should hold, for operands with that many entries.
size_t ocl_piece_size(size_t entries);

// Acquires `pieces` for a division of the rows, of which row i has sizes[i] items, into runs that
// have at most `most` items or are a single row. Each size is replaced by the place of the row's
// first item in its piece. There is always at least one piece.
ocl_status ocl_cut_pieces(size_t rows, cl_uint sizes[], size_t most, ocl_pieces *pieces);

// Frees the list, and leaves no pieces.
void ocl_pieces_release(ocl_pieces *pieces);

#endif
