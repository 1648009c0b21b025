#include "kernels/runtime/choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
      request, ocl_missing_device_hint(), names);
}

typedef enum { NO_GPU, INTEGRATED_GPU, CARD } device_class;

static device_class class_of(const ocl_device *device) {
  if (!ocl_is_gpu(device)) return NO_GPU;
  return device->shares_host_memory ? INTEGRATED_GPU : CARD;
}

// A compute unit is a multiprocessor to NVIDIA, but only one of a core's execution units to Intel.
// ROCm counts the units of RDNA, whose names start with gfx1, in pairs. So devices are compared by
// a rough count of their arithmetic lanes.
static size_t lanes_of(const ocl_device *device) {
  size_t in_a_unit = 8;
  if (ocl_is_gpu(device) && device->vendor == OCL_VENDOR_NVIDIA) in_a_unit = 128;
  if (ocl_is_gpu(device) && device->vendor == OCL_VENDOR_AMD)
    in_a_unit = strncmp(device->name, "gfx1", strlen("gfx1")) ? 64 : 128;
  return in_a_unit * device->compute_units;
}

static bool is_better(const ocl_device *device, const ocl_device *other) {
  if (class_of(device) != class_of(other)) return class_of(device) > class_of(other);
  return lanes_of(device) > lanes_of(other);
}

// Two platforms may offer the same card, so ranks spread over one platform only. And ranks get
// equal work, so one on an integrated GPU would hold up those on cards.
bool ocl_are_peers(const ocl_device *device, const ocl_device *other) {
  return device->platform == other->platform && class_of(device) == class_of(other);
}

// Inserts a device among `count` others that are sorted from the best down, after its equals.
static void insert(const ocl_device *sorted[], int count, const ocl_device *device) {
  int place = count;
  for (; place > 0 && is_better(device, sorted[place - 1]); place--)
    sorted[place] = sorted[place - 1];
  sorted[place] = device;
}

ocl_status ocl_choose_device(const ocl_device_list *list, const char *request, bool needs_fp64,
                             int local_rank, ocl_choice *choice) {
  const ocl_device *usable[OCL_MAX_DEVICES], *too_narrow = NULL;
  int count = 0;
  for (int i = 0; i < list->count; i++) {
    const ocl_device *device = &list->devices[i];
    if (!matches(device, i, request)) continue;
    if (device->has_fp64 || !needs_fp64)
      insert(usable, count++, device);
    else
      too_narrow = device;
  }
  if (!count && !too_narrow) return no_match(list, request);
  if (!count)
    return OCL_FAIL(OCL_ERROR_DEVICE,
                    "the OpenCL device %s has no double precision (fp64), which this PETSc needs. "
                    "Choose another with -opencl_device, or use a single-precision PETSc%s",
                    too_narrow->name,
                    too_narrow->vendor == OCL_VENDOR_INTEL
                        ? ". Some Intel GPUs emulate it, slowly, under NEO_FP64_EMULATION=1"
                        : "");

  int peers = 1;
  for (int i = 1; i < count; i++)
    if (ocl_are_peers(usable[i], usable[0])) usable[peers++] = usable[i];
  *choice =
      (ocl_choice){.index = (int)(usable[local_rank % peers] - list->devices), .peers = peers};
  return OCL_OK;
}
