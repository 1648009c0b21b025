// The linker sends these calls here, where the driver gets lower limits for work-groups than its
// own, and enforces them as ROCm does.
#include "tests/kernels/support.h"

size_t faked_group_limit = 0;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" {
decltype(clGetKernelWorkGroupInfo) __real_clGetKernelWorkGroupInfo;
decltype(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel;
}

// Mixed limits differ between the kernels of one program, and between a kernel's builds.
static size_t faked_limit_of(cl_kernel kernel) {
  if (faked_group_limit != MIXED_GROUP_LIMITS) return faked_group_limit;
  const size_t limits[] = {32, 48, 64, 96, 128, 192};
  char name[64] = "";
  size_t group[3] = {};
  cl_uint arguments = 0;
  EXPECT_FALSE(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr) ||
               clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, nullptr) ||
               __real_clGetKernelWorkGroupInfo(kernel, ocl.device.id,
                                               CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                                               group, nullptr));
  const std::string traits = name + std::to_string(arguments) + " " + std::to_string(group[0]);
  return limits[std::hash<std::string>()(traits) % std::size(limits)];
}

extern "C" {

cl_int __wrap_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                       cl_kernel_work_group_info what, size_t bytes, void *value,
                                       size_t *written) {
  const cl_int code = __real_clGetKernelWorkGroupInfo(kernel, device, what, bytes, value, written);
  if (!code && faked_group_limit && what == CL_KERNEL_WORK_GROUP_SIZE)
    *static_cast<size_t *>(value) = faked_limit_of(kernel);
  return code;
}

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *total, const size_t *group,
                                     cl_uint count, const cl_event *earlier, cl_event *event) {
  if (faked_group_limit && *group > faked_limit_of(kernel)) return CL_INVALID_WORK_GROUP_SIZE;
  return __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, total, group, count,
                                       earlier, event);
}
}
// NOLINTEND(bugprone-reserved-identifier)
