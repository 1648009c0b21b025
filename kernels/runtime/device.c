#include "kernels/runtime/device.h"

#include "kernels/runtime/broken_drivers.h"
#include "kernels/runtime/masks.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16 };

bool ocl_is_gpu(const ocl_device *device) {
  return device->type & CL_DEVICE_TYPE_GPU;
}

const char *ocl_device_kind(const ocl_device *device) {
  if (ocl_is_gpu(device)) return "gpu";
  return device->type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

const char *ocl_missing_device_hint(void) {
  static char hint[OCL_MESSAGE_SIZE];
  const char *masks = ocl_device_masks();
  if (!*masks) return ocl_broken_drivers();
  (void)snprintf(hint, sizeof hint, "%s GPUs may be hidden by %.300s.", ocl_broken_drivers(),
                 masks);
  return hint;
}

// AMD's drivers name a device after its architecture, such as gfx90a, and users know it by its
// board.
static void append_board_name(ocl_device *device) {
  enum { BOARD_NAME_AMD = 0x4038 }; // from the extension cl_amd_device_attribute_query
  char board[OCL_NAME_SIZE] = "";
  const size_t used = strlen(device->name);
  if (clGetDeviceInfo(device->id, BOARD_NAME_AMD, sizeof board, board, NULL) == CL_SUCCESS &&
      *board)
    (void)snprintf(device->name + used, sizeof device->name - used, " (%.100s)", board);
}

// Returns the smallest size that the device offers and the kernels can take, or 0. A larger one
// leaves each work-item fewer registers, but the sort keeps counters in local memory for each
// sub-group.
static int choose_intel_sub_group(const ocl_device *device, const char *extensions) {
  enum { SUB_GROUP_SIZES_INTEL = 0x4108, MOST_SIZES = 16, MEMORY_FOR_SIXTEEN = 48 << 10 };
  const size_t smallest = device->local_memory >= MEMORY_FOR_SIXTEEN ? 16 : 32;
  size_t sizes[MOST_SIZES] = {0}, best = 0;
  if (!strstr(extensions, "cl_intel_subgroups") ||
      !strstr(extensions, "cl_intel_required_subgroup_size") ||
      clGetDeviceInfo(device->id, SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL) != CL_SUCCESS)
    return 0;
  for (size_t i = 0; i < MOST_SIZES; i++)
    if (sizes[i] >= smallest && (!best || sizes[i] < best)) best = sizes[i];
  return (int)best;
}

// The device works without any of this, so a query that fails leaves it at its default.
static void ask_extensions(ocl_device *device) {
  size_t bytes = 0;
  if (clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes) != CL_SUCCESS) return;
  char *extensions = calloc(bytes + 1, 1);
  if (extensions &&
      clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, bytes, extensions, NULL) == CL_SUCCESS) {
    ocl_pci_address(device->id, extensions, device->pci_address);
    device->intel_sub_group = choose_intel_sub_group(device, extensions);
  }
  free(extensions);
}

#define QUERY(what, field) OCL_CALL(clGetDeviceInfo, id, what, sizeof(field), &(field), NULL)

static ocl_status describe(cl_platform_id platform, cl_device_id id, ocl_device *device) {
  cl_uint double_width = 0;
  cl_bool is_unified = CL_FALSE;
  cl_device_fp_config single = 0;
  *device = (ocl_device){.platform = platform, .id = id};
  OCL_CALL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof device->platform_name,
           device->platform_name, NULL);
  QUERY(CL_DEVICE_NAME, device->name);
  QUERY(CL_DRIVER_VERSION, device->driver);
  QUERY(CL_DEVICE_VENDOR_ID, device->vendor);
  QUERY(CL_DEVICE_TYPE, device->type);
  QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units);
  QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, device->memory);
  QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->largest_buffer);
  QUERY(CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory);
  QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, device->largest_group);
  QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, double_width);
  QUERY(CL_DEVICE_SINGLE_FP_CONFIG, single);
  device->has_fp64 = double_width > 0;
  device->can_round_division = single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  // OpenCL 2.0 deprecated this query, so a driver that refuses it keeps its device.
  (void)clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, NULL);
  device->shares_host_memory = is_unified;
  if (device->vendor == OCL_VENDOR_AMD) append_board_name(device);
  ask_extensions(device);
  return OCL_OK;
}

static ocl_status append_devices(cl_platform_id platform, ocl_device_list *list) {
  cl_device_id ids[OCL_MAX_DEVICES];
  cl_uint count = 0;
  const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, OCL_MAX_DEVICES, ids, &count);
  if (code == CL_DEVICE_NOT_FOUND) return OCL_OK;
  OCL_TRY(ocl_check(code, "clGetDeviceIDs"));
  for (cl_uint i = 0; i < count && list->count < OCL_MAX_DEVICES; i++) {
    OCL_TRY(describe(platform, ids[i], &list->devices[list->count]));
    list->count++;
  }
  return OCL_OK;
}

ocl_status ocl_list_devices(ocl_device_list *list) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  list->count = 0;
  OCL_TRY(ocl_watch_for_fork());
  const cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  if (code != CL_PLATFORM_NOT_FOUND_KHR) OCL_TRY(ocl_check(code, "clGetPlatformIDs"));

  // One broken driver must not hide the devices of the others.
  ocl_status failure = OCL_OK;
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
    const ocl_status status = append_devices(platforms[i], list);
    if (status != OCL_OK) failure = status;
  }
  if (list->count > 0) return OCL_OK;
  OCL_TRY(failure);
  return OCL_FAIL(OCL_ERROR_DEVICE,
                  "no OpenCL %s was found.%s Install the GPU vendor's OpenCL driver, or PoCL "
                  "(pocl-opencl-icd) to run on the CPU, and check that clinfo lists it%s",
                  count ? "device" : "platform", ocl_missing_device_hint(),
                  count ? ". If the home folder is read-only, PoCL needs a POCL_CACHE_DIR" : "");
}

ocl_status ocl_create_context(const ocl_device *device, cl_context *context) {
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)device->platform, 0};
  cl_int code = CL_SUCCESS;
  *context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
  return ocl_check(code, "clCreateContext");
}
