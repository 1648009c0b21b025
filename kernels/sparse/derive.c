#include "kernels/sparse/derive.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sparse/coo.h"

extern const char derive_cl[];

OCL_CSR_KERNEL(derive_cl, list_mirrored);
OCL_CSR_KERNEL(derive_cl, expand_rows);
OCL_CSR_KERNEL(derive_cl, expand_columns);
OCL_CSR_KERNEL(derive_cl, expand_values);

ocl_status ocl_symmetric_pattern(const ocl_csr *csr, ocl_csr *symmetric) {
  const cl_long rows = (cl_long)csr->rows;
  const ocl_coo_frame frame = {
      .rows = rows, .own_rows = rows, .columns = rows, .own_columns = rows};
  OCL_SCRATCH_LIST(list);
  OCL_SCRATCH_PATTERN(merged);
  ocl_coo_list none = {0};
  ocl_runs runs = {0};
  list = (ocl_coo_list){.count = 2 * csr->entries, .index_bytes = sizeof(cl_int)};
  OCL_TRY(ocl_coo_list_acquire(&list));
  OCL_TRY(OCL_LAUNCH(list_mirrored, csr->entries, OCL_PATTERN(csr), ocl_int(csr->entries),
                     ocl_mem(list.rows), ocl_mem(list.columns)));
  const ocl_status status = ocl_coo_merge_matrix(&frame, sizeof(cl_int),
                                                 (ocl_coo_list *[]){&list, &none}, &runs, &merged);
  ocl_runs_release(&runs);
  OCL_TRY(status);
  ocl_csr_release(symmetric);
  *symmetric = merged.own;
  merged.own = (ocl_csr){0};
  return OCL_OK;
}

ocl_status ocl_expand_pattern(const ocl_csr *of_blocks, size_t size, ocl_csr *expanded) {
  const size_t rows = of_blocks->rows * size, entries = of_blocks->entries * size * size;
  OCL_TRY(ocl_csr_acquire(rows, of_blocks->columns * size, entries, expanded));
  OCL_TRY(OCL_LAUNCH(expand_rows, rows + 1, OCL_PATTERN(of_blocks), ocl_int(size),
                     ocl_mem(expanded->row_start)));
  return OCL_LAUNCH(expand_columns, entries, OCL_PATTERN(expanded), ocl_int(entries), ocl_int(size),
                    ocl_mem(of_blocks->column));
}

ocl_status ocl_upload_block_values(const void *values, size_t size, const ocl_csr *expanded) {
  OCL_SCRATCH(given);
  OCL_TRY(ocl_upload_new(OCL_CARGO_VALUES, &given, values, expanded->entries * ocl.scalar_bytes));
  return OCL_LAUNCH(expand_values, expanded->entries, OCL_PATTERN(expanded),
                    ocl_int(expanded->entries), ocl_int(size), ocl_mem(given),
                    ocl_mem(expanded->value));
}
