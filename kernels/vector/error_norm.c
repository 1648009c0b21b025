#include "kernels/vector/error_norm.h"

#include "kernels/runtime/mailbox.h"
#include "kernels/vector/tiles.h"

extern const char error_norm_cl[];

enum { RESULTS = 2 * OCL_ERROR_MEASURES };

ocl_status ocl_weighted_errors(const ocl_error_request *request,
                               ocl_scalar results[2 * OCL_ERROR_MEASURES]) {
  const ocl_kernel kernel = ocl_tiled_kernel(error_norm_cl, "weighted_errors", NULL);
  const size_t length = request->vectors[OCL_ERROR_U].length;
  const uint32_t maxima = request->maximum ? (1U << OCL_ERROR_MEASURES) - 1 : 0;
  const ocl_tiling tiling = ocl_tile_for_reduction(length);
  ocl_span spans[OCL_ERROR_VECTORS];
  ocl_buffer slots;
  for (int i = 0; i < OCL_ERROR_VECTORS; i++)
    OCL_TRY(ocl_device_open(request->vectors[i], OCL_READ, &spans[i]));
  OCL_TRY(ocl_mailbox_expect(tiling.groups * RESULTS, &slots));
  OCL_TRY(OCL_LAUNCH_GROUPS(
      kernel, tiling.groups, ocl_int(length), ocl_int(tiling.run), OCL_SPAN(spans[OCL_ERROR_U]),
      OCL_SPAN(spans[OCL_ERROR_Y]), OCL_SPAN(spans[OCL_ERROR_GIVEN]),
      OCL_SPAN(spans[OCL_ERROR_ATOL]), OCL_SPAN(spans[OCL_ERROR_RTOL]), ocl_real(request->atol),
      ocl_real(request->rtol), ocl_real(request->ignore_below), ocl_int(maxima), ocl_mem(slots)));
  return ocl_finish_reduction(tiling, RESULTS, maxima, results);
}
