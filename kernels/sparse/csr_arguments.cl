// What the kernels of sparse matrices share.
#define CSR_PATTERN index_t rows, global const index_t *row_start, global const index_t *column

// z = A x + addend. The addend may be absent, or z itself.
#define PRODUCT_VECTORS VECTOR(x), VECTOR(addend), VECTOR(z)
#define ADDEND(row) (addend ? addend[addend_offset + (row)] : ZERO)

FUNCTION index_t row_of_entry(index_t rows, global const index_t *row_start, index_t entry) {
  index_t low = 0, high = rows - 1;
  while (low < high) {
    const index_t middle = (low + high) / 2;
    if (row_start[middle + 1] <= entry)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
