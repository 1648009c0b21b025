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

// Fails if there is no device at all.
ocl_status ocl_list_devices(ocl_device_list *list);

// The variables that are set to hide GPUs from this process, as "NAME=value NAME=value". Drivers
// apply them, so a list has only what they leave. This starts no driver.
const char *ocl_device_masks(void);

// A sentence to add to the news that a device is missing; empty if no mask is set.
const char *ocl_mask_hint(void);

typedef struct {
  int index; // into the list
  int peers; // the devices that the ranks of a node take turns among
} ocl_choice;

// `request` is "gpu", "cpu", an index into the list, part of a name, or empty for a GPU if there
// is one. The ranks of a node take turns among the matching devices of one platform.
ocl_status ocl_choose_device(const ocl_device_list *list, const char *request, bool needs_fp64,
                             int local_rank, ocl_choice *choice);

bool ocl_is_gpu(const ocl_device *device);
const char *ocl_device_kind(const ocl_device *device);

#endif
