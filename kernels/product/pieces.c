#include "kernels/product/pieces.h"

#include <stdlib.h>

// A smaller piece would spend its time on launches.
enum { SMALLEST_PIECE = 1 << 20, SHARE_OF_ENTRIES = 8 };

size_t ocl_piece_size(size_t entries) {
  const size_t share = entries / SHARE_OF_ENTRIES;
  return ocl_min(share > SMALLEST_PIECE ? share : SMALLEST_PIECE, ocl.can.largest_piece);
}

static ocl_status append(ocl_pieces *pieces, ocl_piece piece) {
  ocl_piece *list = realloc(pieces->list, (pieces->count + 1) * sizeof *list);
  if (!list) return OCL_OUT_OF_HOST_MEMORY();
  list[pieces->count++] = piece;
  pieces->list = list;
  return OCL_OK;
}

ocl_status ocl_cut_pieces(size_t rows, cl_uint sizes[], size_t most, ocl_pieces *pieces) {
  ocl_piece piece = {0};
  ocl_pieces_release(pieces);
  for (size_t row = 0; row < rows; row++) {
    const size_t size = sizes[row];
    if (piece.count > 0 && piece.count + size > most) {
      piece.end_row = row;
      OCL_TRY(append(pieces, piece));
      piece = (ocl_piece){.first_row = row, .first = piece.first + piece.count};
    }
    sizes[row] = (cl_uint)piece.count;
    piece.count += size;
  }
  piece.end_row = rows;
  return append(pieces, piece);
}

void ocl_pieces_release(ocl_pieces *pieces) {
  free(pieces->list);
  pieces->list = NULL;
  pieces->count = 0;
}
