#include "kernels/vector/reduction.h"

#include "kernels/runtime/mailbox.h"
#include "kernels/vector/tiles.h"

extern const char reduction_cl[];

#define DEFINE_ROW(name, vectors, results, maxima, flops, terms)                                   \
  {vectors, results, maxima, flops,                                                                \
   "#define VECTORS " #vectors "\n#define RESULTS " #results "\n#define MAXIMA " #maxima           \
   "\n#define TERMS " terms "\n"},

const ocl_reduction_row ocl_reduction_rows[] = {OCL_REDUCTION_TABLE(DEFINE_ROW)};

ocl_status ocl_reduce(ocl_reduction_op op, ocl_vector x, ocl_vector y, ocl_scalar *results) {
  const ocl_reduction_row *row = &ocl_reduction_rows[op];
  const ocl_kernel kernel = ocl_tiled_kernel(reduction_cl, "reduce", row->defines);
  const ocl_tiling tiling = ocl_tile_for_reduction(x.length);
  ocl_span x_span, y_span;
  ocl_buffer slots;
  OCL_TRY(ocl_device_open(x, OCL_READ, &x_span));
  OCL_TRY(ocl_device_open(y, row->vectors > 1 ? OCL_READ : OCL_UNUSED, &y_span));
  OCL_TRY(ocl_mailbox_expect(tiling.groups * (size_t)row->results, &slots));
  OCL_TRY(OCL_LAUNCH(kernel, tiling.work_items, ocl_int(x.length), ocl_int(tiling.run),
                     OCL_SPAN(x_span), OCL_SPAN(y_span), ocl_mem(slots)));
  return ocl_finish_reduction(tiling, (size_t)row->results, (size_t)row->maxima, results);
}
