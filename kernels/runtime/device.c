#include "kernels/runtime/device.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MASKS_SIZE = 2048 };

bool ocl_is_gpu(const ocl_device *device) {
  return device->type & CL_DEVICE_TYPE_GPU;
}

const char *ocl_device_kind(const ocl_device *device) {
  if (ocl_is_gpu(device)) return "gpu";
  return device->type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

const char *ocl_device_masks(void) {
  static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                      "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};
  static char masks[MASKS_SIZE];
  *masks = '\0';
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const char *value = getenv(names[i]);
    const size_t used = strlen(masks);
    if (value)
      (void)snprintf(masks + used, sizeof masks - used, "%s%s=%s", used ? " " : "", names[i],
                     *value ? value : "\"\"");
  }
  return masks;
}

const char *ocl_mask_hint(void) {
  static char hint[MASKS_SIZE];
  const char *masks = ocl_device_masks();
  if (!*masks) return "";
  (void)snprintf(hint, sizeof hint, " GPUs may be hidden by %.300s.", masks);
  return hint;
}

#define QUERY(what, field) OCL_CALL(clGetDeviceInfo, id, what, sizeof(field), &(field), NULL)

static ocl_status describe(cl_platform_id platform, cl_device_id id, ocl_device *device) {
  cl_uint double_width = 0;
  *device = (ocl_device){.platform = platform, .id = id};
  OCL_CALL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof device->platform_name,
           device->platform_name, NULL);
  QUERY(CL_DEVICE_NAME, device->name);
  QUERY(CL_DRIVER_VERSION, device->driver);
  QUERY(CL_DEVICE_TYPE, device->type);
  QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units);
  QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, device->memory);
  QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->largest_buffer);
  QUERY(CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory);
  QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, device->largest_group);
  QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, double_width);
  device->has_fp64 = double_width > 0;
  ocl_pci_address(id, device->pci_address);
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
                  count ? "device" : "platform", ocl_mask_hint(),
                  count ? ". If the home folder is read-only, PoCL needs a POCL_CACHE_DIR" : "");
}

static bool matches(const ocl_device *device, int index, const char *request) {
  if (!*request) return true;
  if (!strcasecmp(request, "gpu") || !strcasecmp(request, "cpu"))
    return !strcasecmp(request, ocl_device_kind(device));
  // Larger numbers are model numbers, such as 4090.
  const long number = request[strspn(request, "0123456789")] ? -1 : strtol(request, NULL, 10);
  if (number >= 0 && number < OCL_MAX_DEVICES) return number == index;
  return strcasestr(device->name, request) || strcasestr(device->platform_name, request);
}

static ocl_status no_match(const ocl_device_list *list, const char *request) {
  char names[1024] = "";
  for (int i = 0; i < list->count; i++) {
    const size_t used = strlen(names);
    (void)snprintf(names + used, sizeof names - used, "\n  %d: %s (%s)", i, list->devices[i].name,
                   ocl_device_kind(&list->devices[i]));
  }
  return OCL_FAIL(
      OCL_ERROR_DEVICE,
      "no OpenCL device matches -opencl_device %s.%s Give gpu, cpu, or the index or part "
      "of the name of one of these:%s",
      request, ocl_mask_hint(), names);
}

// Compute units tell a card from the graphics unit in the processor beside it.
static bool is_better(const ocl_device *device, const ocl_device *other) {
  if (ocl_is_gpu(device) != ocl_is_gpu(other)) return ocl_is_gpu(device);
  return device->compute_units > other->compute_units;
}

ocl_status ocl_choose_device(const ocl_device_list *list, const char *request, bool needs_fp64,
                             int local_rank, ocl_choice *choice) {
  const ocl_device *best = NULL, *too_narrow = NULL;
  bool usable[OCL_MAX_DEVICES];
  for (int i = 0; i < list->count; i++) {
    const ocl_device *device = &list->devices[i];
    const bool wanted = matches(device, i, request);
    usable[i] = wanted && (device->has_fp64 || !needs_fp64);
    if (wanted && !usable[i]) too_narrow = device;
    if (usable[i] && (!best || is_better(device, best))) best = device;
  }
  if (!best && !too_narrow) return no_match(list, request);
  if (!best)
    return OCL_FAIL(OCL_ERROR_DEVICE,
                    "the OpenCL device %s has no double precision (fp64), which this PETSc needs. "
                    "Choose another with -opencl_device, or use a single-precision PETSc",
                    too_narrow->name);

  // Two platforms may offer the same card, so ranks spread over one platform only.
  int peers[OCL_MAX_DEVICES], count = 0;
  for (int i = 0; i < list->count; i++) {
    const ocl_device *device = &list->devices[i];
    if (usable[i] && device->platform == best->platform && ocl_is_gpu(device) == ocl_is_gpu(best))
      peers[count++] = i;
  }
  *choice = (ocl_choice){.index = count ? peers[local_rank % count] : (int)(best - list->devices),
                         .peers = count};
  return OCL_OK;
}
