#include "kernels/vector/bounds.h"

#include "kernels/runtime/mailbox.h"
#include "kernels/sort/scan.h"
#include "kernels/vector/tiles.h"

extern const char bounds_cl[];

#define DEFINITION(name, expression) "#define FORMULA (" expression ")\n",
static const char *const definitions[] = {OCL_BOUNDS_TABLE(DEFINITION)};

static ocl_status open_operands(const ocl_bounded *job, ocl_span spans[OCL_BOUNDED_VECTORS]) {
  for (int i = 0; i < OCL_BOUNDED_VECTORS; i++)
    OCL_TRY(ocl_device_open(job->vectors[i], OCL_READ, &spans[i]));
  return OCL_OK;
}

// The arguments that bounds.cl declares with BOUNDED.
#define BOUNDED(job, spans)                                                                        \
  ocl_int((job)->vectors[OCL_BOUNDED_X].length), OCL_SPAN((spans)[OCL_BOUNDED_X]),                 \
      OCL_SPAN((spans)[OCL_BOUNDED_LOWER]), OCL_SPAN((spans)[OCL_BOUNDED_UPPER]),                  \
      OCL_SPAN((spans)[OCL_BOUNDED_G]), OCL_SPAN((spans)[OCL_BOUNDED_W]),                          \
      ocl_real((job)->tolerance), ocl_real((job)->least_gradient), ocl_real((job)->largest)

static ocl_kernel kernel_for(const ocl_bounded *job, const char *name) {
  return (ocl_kernel){.source = bounds_cl, .name = name, .defines = definitions[job->formula]};
}

ocl_status ocl_bounded_evaluate(const ocl_bounded *job, ocl_vector results) {
  const ocl_kernel kernel = kernel_for(job, "evaluate_bounded");
  ocl_span spans[OCL_BOUNDED_VECTORS], written;
  OCL_TRY(open_operands(job, spans));
  OCL_TRY(ocl_device_open(results, OCL_WRITE, &written));
  OCL_TRY(OCL_LAUNCH(kernel, results.length, BOUNDED(job, spans), OCL_SPAN(written)));
  return ocl_device_close(results, OCL_WRITE);
}

ocl_status ocl_bounded_select(const ocl_bounded *job, ocl_buffer *list, size_t *count) {
  const ocl_kernel kernel = kernel_for(job, "mark_bounded");
  const size_t length = job->vectors[OCL_BOUNDED_X].length;
  ocl_span spans[OCL_BOUNDED_VECTORS];
  OCL_SCRATCH(marks);
  OCL_TRY(open_operands(job, spans));
  OCL_TRY(ocl_buffer_acquire((length + 1) * sizeof(cl_uint), &marks));
  OCL_TRY(OCL_LAUNCH(kernel, length, BOUNDED(job, spans), ocl_mem(marks)));
  return ocl_compact(marks, length, list, count);
}

ocl_status ocl_bounded_sum(const ocl_bounded *job, double *sum) {
  const ocl_kernel kernel = ocl_tiled_kernel(bounds_cl, "sum_bounded", definitions[job->formula]);
  const ocl_tiling tiling = ocl_tile_for_reduction(job->vectors[OCL_BOUNDED_X].length);
  ocl_span spans[OCL_BOUNDED_VECTORS];
  ocl_buffer slots;
  ocl_scalar total;
  OCL_TRY(open_operands(job, spans));
  OCL_TRY(ocl_mailbox_expect(tiling.groups, &slots));
  OCL_TRY(OCL_LAUNCH_GROUPS(kernel, tiling.groups, BOUNDED(job, spans), ocl_int(tiling.run),
                            ocl_mem(slots)));
  OCL_TRY(ocl_finish_reduction(tiling, 1, 0, &total));
  *sum = total.re;
  return OCL_OK;
}
