// The arguments that the kernels of sparse matrices share.
#define CSR_PATTERN index_t rows, global const index_t *row_start, global const index_t *column

// z = A x + addend. The addend may be absent, or z itself.
#define PRODUCT_VECTORS VECTOR(x), VECTOR(addend), VECTOR(z)
#define ADDEND(row) (addend ? addend[addend_offset + (row)] : ZERO)
