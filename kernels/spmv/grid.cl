// The product in the grid layout.
#include "kernels/spmv/grid_format.cl"
#include "kernels/spmv/product_arguments.cl"

#ifdef ROUNDED
#define UNROLL 8 // so that as many bytes are in flight
#else
#define UNROLL 4
#endif

// Padding multiplies zero by zero and never reads x, so a NaN there reaches only its own rows.
KERNEL void multiply(index_t rows, GRID, global const stored *values, PRODUCT_VECTORS) {
  const index_t row = get_global_id(0), slice = row / SLICE, lane = row % SLICE;
  if (row >= rows) return;
  const index_t end = slice_start[slice + 1];
  const finishing with = FINISHING(row);
  scalar sum = ADDEND(row);
  x += x_offset;
  for (index_t first = slice_start[slice]; first < end; first += UNROLL) {
    uint2 slot[UNROLL];
    stored value[UNROLL];
    scalar factor[UNROLL];
    UNROLLED_FOR (u, UNROLL) {
      const bool exists = first + u < end;
      slot[u] = exists ? slots[first + u] : (uint2)(0);
      value[u] = exists ? values[((size_t)first + u) * SLICE + lane] : (stored)(0);
    }
    UNROLLED_FOR (u, UNROLL) factor[u] = slot[u].y >> lane & 1 ? x[row + slot[u].x] : ZERO;
    UNROLLED_FOR (u, UNROLL) sum += times(widen(value[u]), factor[u]);
  }
  sum += ZERO; // so that the sign of a zero does not depend on the padding
  z[z_offset + row] = FINISH(with, sum);
}
