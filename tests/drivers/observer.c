// Preloaded by tests/drivers/run, this stands between the plugin and a sound OpenCL driver.
//
// With SOURCES_TO set to a folder, it writes each program's text there, and gives the device the 32
// KB of local memory that a group may take on AMD's GPUs, so that the texts are those that they
// get. With SUB_GROUP set to a size, the device offers only that size, and every kernel with large
// enough groups requires it.
#include "kernels/runtime/status.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { LOCAL_MEMORY = 32 << 10, SUB_GROUP_SIZES_INTEL = 0x4108 };

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  if (getenv("SUB_GROUP") && param_name == SUB_GROUP_SIZES_INTEL && param_value) {
    *(size_t *)param_value = strtoul(getenv("SUB_GROUP"), NULL, 10);
    return CL_SUCCESS;
  }
  const cl_int code = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                            param_value_size_ret);
  if (getenv("SOURCES_TO") && param_name == CL_DEVICE_LOCAL_MEM_SIZE && param_value && !code)
    *(cl_ulong *)param_value = LOCAL_MEMORY;
  return code;
}

static void write_source(const char *folder, const char *text) {
  static int count;
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%03d.cl", folder, count++);
  FILE *file = fopen(path, "w");
  if (!file || fputs(text, file) < 0 || fclose(file) != 0) abort();
}

// It aborts if the prelude has changed, as the run would then test nothing. Returns memory to
// free().
static char *require_sub_groups(const char *size, const char *text) {
  static const char definition[] = "#define KERNEL kernel ", group[] = "#define GROUP ";
  const char *place = strstr(text, definition), *items = strstr(text, group);
  // Intel's CPU runtime 2026.2 has no form of this function for 32 or 64 work-items. The kernels
  // give it only unsigned numbers.
  static const char stand_in[] =
      "#define convert_uint_sat(x) ((uint)min((ulong)(x), (ulong)UINT_MAX))\n";
  char *changed = NULL;
  if (!place || !items) abort();
  if (strtol(items + strlen(group), NULL, 10) < strtol(size, NULL, 10)) return NULL;
  place += strlen(definition);
  if (asprintf(&changed, "%s%.*s__attribute__((intel_reqd_sub_group_size(%s))) %s", stand_in,
               (int)(place - text), text, size, place) < 0)
    abort();
  return changed;
}

// The plugin gives a program as one string.
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
  const char *folder = getenv("SOURCES_TO"), *size = getenv("SUB_GROUP");
  if (count != 1 || lengths) abort();
  if (folder) write_source(folder, *strings);
  char *changed = size ? require_sub_groups(size, *strings) : NULL;
  const char *text = changed ? changed : *strings;
  cl_program program = REAL(clCreateProgramWithSource)(context, 1, &text, NULL, errcode_ret);
  free(changed);
  return program;
}

// A driver that passed over the attribute would test nothing either.
cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
  enum { MAX_SUB_GROUP_SIZE_FOR_NDRANGE = 0x2033 }; // of OpenCL 2.1, as is the function
  cl_int (*ask)(cl_kernel, cl_device_id, cl_uint, size_t, const void *, size_t, void *, size_t *) =
      dlsym(RTLD_NEXT, "clGetKernelSubGroupInfo");
  cl_kernel kernel = REAL(clCreateKernel)(program, kernel_name, errcode_ret);
  const char *size = getenv("SUB_GROUP");
  if (!kernel || !size) return kernel;
  const size_t wanted = strtoul(size, NULL, 10);
  size_t group[3] = {0}, found = 0;
  cl_device_id device = NULL;
  if (!ask || clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, NULL) ||
      clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                               group, NULL) ||
      ask(kernel, device, MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof group, group, sizeof found, &found,
          NULL))
    abort();
  if (group[0] < wanted || found == wanted) return kernel;
  (void)fprintf(stderr, "%s has sub-groups of %zu, and not of %zu\n", kernel_name, found, wanted);
  abort();
}
