#include "kernels/spmv/product_arguments.cl"

// A slot is an offset from the diagonal (.x) and a mask of the slice's rows that have it (.y).
#define GRID global const index_t *slice_start, global const uint2 *slots

#define SLICE 32
#define EXHAUSTED INT_MAX
#ifdef ROUNDED
#define UNROLL 8 // so that as many bytes are in flight
#else
#define UNROLL 4
#endif

// The rows of a slice, on their way through a merge by offset.
typedef struct {
  index_t next[SLICE];
  int offset[SLICE];
} slice_merge;

FUNCTION void look_ahead(CSR_PATTERN, index_t row, index_t k, slice_merge *merge, index_t lane) {
  merge->next[lane] = k;
  merge->offset[lane] = row < rows && k < row_start[row + 1] ? (int)(column[k] - row) : EXHAUSTED;
}

FUNCTION void start_merge(CSR_PATTERN, index_t slice, slice_merge *merge) {
  for (index_t lane = 0; lane < SLICE; lane++) {
    const index_t row = slice * SLICE + lane;
    look_ahead(rows, row_start, column, row, row_start[min(row, rows)], merge, lane);
  }
}

// The mask is empty once every row is exhausted.
FUNCTION uint2 next_slot(CSR_PATTERN, index_t slice, slice_merge *merge) {
  int offset = EXHAUSTED;
  uint mask = 0;
  for (index_t lane = 0; lane < SLICE; lane++) offset = min(offset, merge->offset[lane]);
  for (index_t lane = 0; lane < SLICE; lane++) {
    if (offset == EXHAUSTED || merge->offset[lane] != offset) continue;
    mask |= 1u << lane;
    look_ahead(rows, row_start, column, slice * SLICE + lane, merge->next[lane] + 1, merge, lane);
  }
  return (uint2)((uint)offset, mask);
}

// A slice that needs more than `most` slots is no grid, so the merge stops there. It is given a
// slot for each entry, which is always enough.
KERNEL void count_slots(CSR_PATTERN, index_t most, global index_t *counts) {
  const index_t slice = get_global_id(0), first = slice * SLICE;
  if (first >= rows) return;
  slice_merge merge;
  start_merge(rows, row_start, column, slice, &merge);
  index_t count = 0;
  while (count <= most && next_slot(rows, row_start, column, slice, &merge).y) count++;
  counts[slice] = count <= most ? count : row_start[min(first + SLICE, rows)] - row_start[first];
}

KERNEL void fill_slots(CSR_PATTERN, global const index_t *slice_start, global uint2 *slots) {
  const index_t slice = get_global_id(0);
  if (slice * SLICE >= rows) return;
  slice_merge merge;
  start_merge(rows, row_start, column, slice, &merge);
  for (index_t slot = slice_start[slice]; slot < slice_start[slice + 1]; slot++)
    slots[slot] = next_slot(rows, row_start, column, slice, &merge);
}

// It pads the last slice too, as all values may be copied.
KERNEL void refresh(CSR_PATTERN, global const scalar *value, GRID, global scalar *values) {
  const index_t row = get_global_id(0), slice = row / SLICE, lane = row % SLICE;
  if (slice * SLICE >= rows) return;
  index_t k = row_start[min(row, rows)];
  for (size_t slot = slice_start[slice]; slot < slice_start[slice + 1]; slot++)
    values[slot * SLICE + lane] = slots[slot].y >> lane & 1 ? value[k++] : ZERO;
}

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
