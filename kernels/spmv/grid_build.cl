// Builds and refreshes the grid layout. It is a program of its own, so that the variants of the
// product do not each compile it again.
#include "kernels/sparse/csr_arguments.cl"
#include "kernels/spmv/grid_format.cl"

#define EXHAUSTED INT_MAX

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

// Without `slots`, it leaves each slice's count of them in `slice_start`. A slice that needs more
// than `most` is no grid, so the merge stops there, and it is given a slot for each entry, which is
// always enough. With `slots`, it fills them in. The two passes share a kernel because NVIDIA's
// compiler takes half a second for each copy of the merge.
KERNEL void find_slots(CSR_PATTERN, index_t most, global index_t *slice_start,
                       global uint2 *slots) {
  const index_t slice = get_global_id(0), first = slice * SLICE;
  if (first >= rows) return;
  const index_t begin = slots ? slice_start[slice] : 0;
  const index_t limit = slots ? slice_start[slice + 1] - begin : most + 1;
  slice_merge merge;
  start_merge(rows, row_start, column, slice, &merge);
  index_t count = 0;
  for (; count < limit; count++) {
    const uint2 slot = next_slot(rows, row_start, column, slice, &merge);
    if (slots)
      slots[begin + count] = slot;
    else if (!slot.y)
      break;
  }
  if (slots) return;
  slice_start[slice] =
      count <= most ? count : row_start[min(first + SLICE, rows)] - row_start[first];
}

// It pads the last slice too, as all values may be copied.
KERNEL void refresh(CSR_PATTERN, global const scalar *value, GRID, global scalar *values) {
  const index_t row = get_global_id(0), slice = row / SLICE, lane = row % SLICE;
  if (slice * SLICE >= rows) return;
  index_t k = row_start[min(row, rows)];
  for (size_t slot = slice_start[slice]; slot < slice_start[slice + 1]; slot++)
    values[slot * SLICE + lane] = slots[slot].y >> lane & 1 ? value[k++] : ZERO;
}
