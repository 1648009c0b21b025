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

// Every kernel declares its group size, which obliges the compiler to make room for it, and ROCm
// then gives that size as the kernel's limit. Another driver may give less. NVIDIA's launches
// groups beyond the limit that it gives, so the limit only ever explains a launch that was refused.
static ocl_status check_launch(cl_int code, cl_kernel handle, const char *name, size_t group) {
  size_t limit = 0;
  if ((code != CL_INVALID_WORK_GROUP_SIZE && code != CL_OUT_OF_RESOURCES) ||
      clGetKernelWorkGroupInfo(handle, ocl.device.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                               &limit, NULL) != CL_SUCCESS ||
      limit >= group)
    return ocl_check(code, name);
  return OCL_FAIL(OCL_ERROR_LIMIT,
                  "%s needs work-groups of %zu, but the driver of %s allows this kernel only %zu. "
                  "Try -opencl_shape cpu, a newer driver, or another device with -opencl_device",
                  name, group, ocl.device.name, limit);
}

ocl_status ocl_launch_handle(cl_kernel handle, const char *name, size_t group, size_t work_items,
                             const ocl_arg *args, size_t count) {
  const size_t total = ocl_ceil_div(work_items, group) * group;
  OCL_TRY(ocl_settle());
  for (cl_uint i = 0; i < count; i++)
    OCL_CALL(clSetKernelArg, handle, i, args[i].bytes,
             args[i].elsewhere ? args[i].elsewhere : &args[i].value);
  ocl.counters.launches++;
  ocl_begin(OCL_ACTIVITY_DRIVER);
  const cl_int code =
      clEnqueueNDRangeKernel(ocl.queue, handle, 1, NULL, &total, &group, 0, NULL, NULL);
  OCL_TRY(ocl_fail_for_good(ocl_end(OCL_ACTIVITY_DRIVER, check_launch(code, handle, name, group))));
  return ocl.settings.synchronous ? ocl_finish() : OCL_OK;
}

ocl_status ocl_launch(const ocl_kernel *kernel, size_t work_items, const ocl_arg *args,
                      size_t count) {
  cl_kernel handle = NULL;
  if (work_items == 0) return OCL_OK;
  OCL_TRY(ocl_kernel_handle(kernel, &handle));
  return ocl_launch_handle(handle, kernel->name, ocl_group_of(kernel), work_items, args, count);
}
