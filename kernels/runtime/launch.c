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

// A kernel is over its limit here only if it could not be narrowed far enough. Some drivers launch
// it even so.
static ocl_status check_launch(cl_int code, const ocl_built_kernel *kernel, const char *name) {
  if ((code != CL_INVALID_WORK_GROUP_SIZE && code != CL_OUT_OF_RESOURCES) ||
      kernel->limit >= kernel->group)
    return ocl_check(code, name);
  return OCL_FAIL(
      OCL_ERROR_LIMIT,
      "%s cannot run: the driver of %s allows this kernel only %zu work-items in a group. Try "
      "-opencl_shape cpu, a newer driver, or another device with -opencl_device",
      name, ocl.device.name, kernel->limit);
}

ocl_status ocl_launch_built(const ocl_built_kernel *kernel, const char *name, size_t groups,
                            const ocl_arg *args, size_t count) {
  const size_t total = groups * kernel->group;
  OCL_TRY(ocl_settle());
  for (cl_uint i = 0; i < count; i++)
    OCL_CALL(clSetKernelArg, kernel->handle, i, args[i].bytes,
             args[i].elsewhere ? args[i].elsewhere : &args[i].value);
  ocl.counters.launches++;
  ocl_begin(OCL_ACTIVITY_DRIVER);
  const cl_int code = clEnqueueNDRangeKernel(ocl.queue, kernel->handle, 1, NULL, &total,
                                             &kernel->group, 0, NULL, NULL);
  OCL_TRY(ocl_fail_for_good(ocl_end(OCL_ACTIVITY_DRIVER, check_launch(code, kernel, name))));
  return ocl.settings.synchronous ? ocl_finish() : OCL_OK;
}

ocl_status ocl_launch(const ocl_kernel *kernel, ocl_extent extent, const ocl_arg *args,
                      size_t count) {
  const ocl_built_kernel *built;
  if (extent.work_items == 0 && extent.groups == 0) return OCL_OK;
  OCL_TRY(ocl_kernel_within_limit(kernel, &built));
  const size_t groups =
      extent.groups ? extent.groups : ocl_ceil_div(extent.work_items, built->group);
  return ocl_launch_built(built, kernel->name, groups, args, count);
}
