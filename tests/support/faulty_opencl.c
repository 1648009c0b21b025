// Preloaded, this makes a sound OpenCL driver show the fault that OPENCL_FAULT names.
#include "kernels/runtime/status.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static bool has_fault(const char *name) {
  const char *fault = getenv("OPENCL_FAULT");
  return fault && !strcmp(fault, name);
}

// Not RTLD_NEXT: MPI's launcher inherits this library, and opens the loader privately.
#define REAL(function)                                                                             \
  ((__typeof__(function) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  const cl_int code = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                            param_value_size_ret);
  if (has_fault("no-fp64") && param_name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE && param_value)
    memset(param_value, 0, param_value_size);
  if (has_fault("no-gpu") && param_name == CL_DEVICE_TYPE && param_value)
    *(cl_device_type *)param_value = CL_DEVICE_TYPE_CPU;
  if (has_fault("one-gpu") && param_name == CL_DEVICE_TYPE && param_value)
    *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
  return code;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
  const char *broken = "#error this compiler is broken";
  if (has_fault("build"))
    return REAL(clCreateProgramWithSource)(context, 1, &broken, NULL, errcode_ret);
  return REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  if (has_fault("abort")) abort();
  return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}
