// Finding the devices of every platform, and choosing one.
#ifndef OCL_DEVICE_H
#define OCL_DEVICE_H

#include "kernels/runtime/pci.h"

enum { OCL_MAX_DEVICES = 64, OCL_NAME_SIZE = 256 };

typedef struct {
  cl_platform_id platform;
  cl_device_id id;
  char name[OCL_NAME_SIZE], platform_name[OCL_NAME_SIZE], driver[OCL_NAME_SIZE];
  char pci_address[OCL_ADDRESS_SIZE]; // as lspci -D prints it, or empty if the driver gives none
  cl_device_type type;
  cl_uint compute_units;
  cl_ulong memory, largest_buffer, local_memory;
  size_t largest_group;
  bool has_fp64;
} ocl_device;

typedef struct {
  int count;
  ocl_device devices[OCL_MAX_DEVICES];
} ocl_device_list;

// Lists the devices of every platform, which starts their drivers. A platform that fails is left
// out, and the call fails only if there is no device at all.
ocl_status ocl_list_devices(ocl_device_list *list);

// Returns the environment variables that are set to hide GPUs from this process, as "NAME=value
// NAME=value", in static memory. Drivers apply them, so a list has only what they leave. This
// starts no driver.
const char *ocl_device_masks(void);

// Returns a sentence to add to the news that a device is missing, in static memory. It is empty if
// no mask is set.
const char *ocl_mask_hint(void);

typedef struct {
  int index; // into the list
  int peers; // the devices that the ranks of a node take turns among
} ocl_choice;

// Chooses the device of the rank that has the number `local_rank` on its node. `request` is "gpu",
// "cpu", an index into the list, part of a name, or empty for a GPU if there is one. The ranks of a
// node take turns among the matching devices of one platform. It fails if none matches, or if none
// that matches has the precision.
ocl_status ocl_choose_device(const ocl_device_list *list, const char *request, bool needs_fp64,
                             int local_rank, ocl_choice *choice);

// Returns whether the driver calls the device a GPU.
bool ocl_is_gpu(const ocl_device *device);

// Returns "gpu", "cpu" or "accelerator".
const char *ocl_device_kind(const ocl_device *device);

#endif
