#include "kernels/sort/runs.h"

#include "kernels/runtime/launch.h"
#include "kernels/sort/scan.h"

extern const char runs_cl[];

OCL_KERNEL(runs_cl, mark_runs);
OCL_KERNEL(runs_cl, find_numbered_runs);
OCL_KERNEL(runs_cl, sum_runs);

#define SORTED(sorted)                                                                             \
  ocl_int((sorted).count), ocl_int((sorted).key_bytes), ocl_mem((sorted).keys),                    \
      ocl_mem((sorted).chosen)

ocl_status ocl_find_runs(ocl_sorted_keys sorted, ocl_buffer *starts, size_t *runs) {
  OCL_SCRATCH(marks);
  OCL_TRY(ocl_buffer_acquire((sorted.count + 1) * sizeof(cl_uint), &marks));
  OCL_TRY(OCL_LAUNCH(mark_runs, sorted.count, SORTED(sorted), ocl_mem(marks)));
  return ocl_compact(marks, sorted.count, starts, runs);
}

ocl_status ocl_find_numbered_runs(ocl_sorted_keys sorted, int shift, size_t runs,
                                  ocl_buffer *starts) {
  OCL_TRY(ocl_buffer_acquire((runs + 1) * sizeof(cl_uint), starts));
  return OCL_LAUNCH(find_numbered_runs, runs + 1, SORTED(sorted), ocl_int((size_t)shift),
                    ocl_int(runs), ocl_mem(*starts));
}

void ocl_runs_release(ocl_runs *runs) {
  ocl_buffer_release(&runs->starts);
  ocl_buffer_release(&runs->order);
}

ocl_status ocl_sum_runs(ocl_runs runs, size_t first, size_t count, ocl_terms terms, bool adds,
                        ocl_span sums) {
  return OCL_LAUNCH(sum_runs, count, ocl_int(first), ocl_int(count), ocl_mem(runs.starts),
                    ocl_mem(runs.order), ocl_int(terms.leading_count), ocl_mem(terms.leading),
                    ocl_mem(terms.trailing), ocl_int(adds), OCL_SPAN(sums));
}
