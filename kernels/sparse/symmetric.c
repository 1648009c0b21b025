#include "kernels/sparse/symmetric.h"

#include "kernels/runtime/launch.h"
#include "kernels/sparse/coo.h"

extern const char symmetric_cl[];

OCL_KERNEL(symmetric_cl, list_mirrored);

ocl_status ocl_symmetric_pattern(const ocl_csr *csr, ocl_csr *symmetric) {
  const cl_long rows = (cl_long)csr->rows;
  const ocl_coo_frame frame = {
      .rows = rows, .own_rows = rows, .columns = rows, .own_columns = rows};
  OCL_SCRATCH_LIST(list);
  OCL_SCRATCH_PATTERN(merged);
  ocl_coo_list none = {0};
  __attribute__((cleanup(ocl_runs_release))) ocl_runs runs = {0};
  list = (ocl_coo_list){.count = 2 * csr->entries, .index_bytes = sizeof(cl_int)};
  OCL_TRY(ocl_coo_list_acquire(&list));
  OCL_TRY(OCL_LAUNCH(list_mirrored, csr->entries, OCL_PATTERN(csr), ocl_int(csr->entries),
                     ocl_mem(list.rows), ocl_mem(list.columns)));
  OCL_TRY(ocl_coo_merge_matrix(&frame, sizeof(cl_int), (ocl_coo_list *[]){&list, &none}, &runs,
                               &merged));
  ocl_csr_release(symmetric);
  *symmetric = merged.own;
  merged.own = (ocl_csr){0};
  return OCL_OK;
}
