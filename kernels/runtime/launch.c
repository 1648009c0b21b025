#include "kernels/runtime/launch.h"

ocl_arg ocl_mem(ocl_buffer buffer) {
  return (ocl_arg){.bytes = sizeof(cl_mem), .value.mem = buffer.mem};
}

ocl_arg ocl_int(size_t integer) {
  return (ocl_arg){.bytes = sizeof(cl_uint), .value.integer = (cl_uint)integer};
}

ocl_arg ocl_long(cl_long integer) {
  return (ocl_arg){.bytes = sizeof integer, .value.wide = integer};
}

ocl_arg ocl_value(ocl_scalar scalar) {
  ocl_arg arg = {.bytes = ocl.scalar_bytes};
  ocl_scalar_store(ocl.settings.precision, &arg.value, 0, scalar);
  return arg;
}

ocl_arg ocl_bytes(const void *data, size_t bytes) {
  return (ocl_arg){.bytes = bytes, .elsewhere = data};
}

ocl_status ocl_launch(const ocl_kernel *kernel, size_t work_items, const ocl_arg *args,
                      size_t count) {
  if (work_items == 0) return OCL_OK;
  cl_kernel handle = NULL;
  OCL_TRY(ocl_kernel_handle(kernel, &handle));
  for (cl_uint i = 0; i < count; i++)
    OCL_CALL(clSetKernelArg, handle, i, args[i].bytes,
             args[i].elsewhere ? args[i].elsewhere : &args[i].value);
  const size_t group = ocl_group_of(kernel), total = ocl_ceil_div(work_items, group) * group;
  ocl.counters.launches++;
  return ocl_check(
      clEnqueueNDRangeKernel(ocl.queue, handle, 1, NULL, &total, &group, 0, NULL, NULL),
      kernel->name);
}
