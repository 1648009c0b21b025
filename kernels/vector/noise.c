#include "kernels/vector/noise.h"

#include "kernels/runtime/launch.h"

extern const char noise_cl[];

ocl_status ocl_fill_noise(ocl_vector x, cl_long first) {
  static const ocl_kernel fill_noise = {.source = noise_cl, .name = "fill_noise"};
  ocl_span span;
  OCL_TRY(ocl_device_open(x, OCL_WRITE, &span));
  OCL_TRY(OCL_LAUNCH(fill_noise, x.length, ocl_int(x.length), ocl_long(first), OCL_SPAN(span)));
  return ocl_device_close(x, OCL_WRITE);
}
