#include "kernels/vector/gather.h"

#include "kernels/runtime/launch.h"

extern const char gather_cl[];

static const ocl_kernel gather = {.source = gather_cl, .name = "gather"};
static const ocl_kernel scatter = {.source = gather_cl, .name = "scatter"};

ocl_status ocl_gather(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count) {
  return OCL_LAUNCH(gather, count, ocl_int(count), ocl_mem(indices), OCL_SPAN(packed), OCL_SPAN(x));
}

ocl_status ocl_scatter(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count) {
  return OCL_LAUNCH(scatter, count, ocl_int(count), ocl_mem(indices), OCL_SPAN(packed),
                    OCL_SPAN(x));
}
