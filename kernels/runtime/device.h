// Finding the devices of every platform.
#ifndef OCL_DEVICE_H
#define OCL_DEVICE_H

#include "kernels/runtime/pci.h"

enum { OCL_MAX_DEVICES = 64, OCL_NAME_SIZE = 256 };

// A driver names the vendor of a GPU by its number on the PCI bus.
enum { OCL_VENDOR_AMD = 0x1002, OCL_VENDOR_NVIDIA = 0x10de, OCL_VENDOR_INTEL = 0x8086 };

typedef struct {
  cl_platform_id platform;
  cl_device_id id;
  char name[OCL_NAME_SIZE], platform_name[OCL_NAME_SIZE], driver[OCL_NAME_SIZE];
  char pci_address[OCL_ADDRESS_SIZE]; // as lspci -D prints it, or empty if the driver gives none
  cl_device_type type;
  cl_uint vendor, compute_units;
  cl_ulong memory, largest_buffer, local_memory;
  size_t largest_group;
  int intel_sub_group; // the size to require through Intel's extensions, or 0 without them
  bool has_fp64;
  bool can_round_division; // and square roots, correctly, in single precision
  bool shares_host_memory; // as a GPU that is part of the processor does
} ocl_device;

typedef struct {
  int count;
  ocl_device devices[OCL_MAX_DEVICES];
} ocl_device_list;

// Lists the devices of every platform, which starts their drivers. A platform that fails is left
// out, and the call fails only if there is no device at all.
ocl_status ocl_list_devices(ocl_device_list *list);

// Creates a context for one device.
ocl_status ocl_create_context(const ocl_device *device, cl_context *context);

// Returns sentences to add to the news that a device is missing from the list, in static memory.
// They name the drivers that failed to load and the masks that are set, and are empty if there are
// none.
const char *ocl_missing_device_hint(void);

// Returns whether the driver calls the device a GPU.
bool ocl_is_gpu(const ocl_device *device);

// Returns "gpu", "cpu" or "accelerator".
const char *ocl_device_kind(const ocl_device *device);

#endif
