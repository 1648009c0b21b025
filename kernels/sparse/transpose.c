#include "kernels/sparse/transpose.h"

#include "kernels/runtime/launch.h"
#include "kernels/sort/runs.h"
#include "kernels/sort/sort.h"

extern const char transpose_cl[];

OCL_KERNEL(transpose_cl, find_rows);
OCL_KERNEL(transpose_cl, permute_values);

// The buffer of the new columns holds the old ones first, as the keys.
ocl_status ocl_transpose_pattern(const ocl_csr *csr, ocl_csr *transpose, ocl_buffer *source) {
  const size_t entries = csr->entries, index_bytes = sizeof(cl_uint);
  const int bits = csr->columns ? ocl_bits_for(csr->columns - 1) : 0;
  OCL_TRY(ocl_buffer_acquire(entries * index_bytes, &transpose->column));
  const ocl_sorted_keys sorted = {
      .keys = transpose->column, .key_bytes = index_bytes, .count = entries};
  OCL_TRY(ocl_buffer_copy(csr->column, sorted.keys, 0, entries * index_bytes));
  OCL_TRY(ocl_sort_for_order(sorted.keys, index_bytes, entries, bits, source));
  OCL_TRY(ocl_find_numbered_runs(sorted, 0, csr->columns, &transpose->row_start));
  OCL_TRY(OCL_LAUNCH(find_rows, entries, OCL_PATTERN(csr), ocl_int(entries), ocl_mem(*source),
                     ocl_mem(transpose->column)));
  transpose->rows = csr->columns;
  transpose->columns = csr->rows;
  transpose->entries = entries;
  return ocl_buffer_acquire(entries * ocl.scalar_bytes, &transpose->value);
}

ocl_status ocl_transpose_values(const ocl_csr *csr, ocl_buffer source, bool conjugates,
                                const ocl_csr *transpose) {
  return OCL_LAUNCH(permute_values, csr->entries, ocl_int(csr->entries), ocl_mem(source),
                    ocl_int(conjugates), ocl_mem(csr->value), ocl_mem(transpose->value));
}
