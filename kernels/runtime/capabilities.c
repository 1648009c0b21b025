#include "kernels/runtime/capabilities.h"

#include <string.h>

enum { LARGEST_GROUP = 256, WARP = 32 };
enum { LARGEST_PIECE = 1 << 25, MEMORY_FOR_A_TERM = 512 };

void *ocl_host_buffer_creator(const ocl_device *device) {
  return clGetExtensionFunctionAddressForPlatform(device->platform, "clCreateBufferNV");
}

// Of the drivers for AMD's GPUs, ROCm names them after their architecture.
static bool is_rocm(const ocl_device *device) {
  return device->vendor == OCL_VENDOR_AMD && !strncmp(device->name, "gfx", strlen("gfx"));
}

// ROCm lets one group take all the local memory of a compute unit, which then has no second group
// to run while the first waits at a barrier.
static size_t local_memory_of_a_group(const ocl_device *device) {
  return (size_t)device->local_memory / (is_rocm(device) ? 2 : 1);
}

static int group_size(const ocl_device *device, ocl_precision precision) {
  const size_t bytes_per_item = OCL_LOCAL_SCALARS * ocl_scalar_size(precision);
  size_t group = LARGEST_GROUP;
  while (group > 1 && (group > device->largest_group ||
                       group * bytes_per_item > local_memory_of_a_group(device)))
    group /= 2;
  return (int)group;
}

static bool has_double_tensor_cores(const ocl_device *device) {
  enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000 }; // from the extension cl_nv_device_attribute_query
  cl_uint major = 0;
  const cl_int code =
      clGetDeviceInfo(device->id, COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
  return code == CL_SUCCESS && major >= 8;
}

ocl_capabilities ocl_capabilities_of(const ocl_device *device, ocl_precision precision,
                                     ocl_shape shape, bool portable) {
  ocl_capabilities can = {.group = group_size(device, precision),
                          .local_memory = local_memory_of_a_group(device)};
  can.gpu_shaped = shape == OCL_SHAPE_OF_DEVICE ? ocl_is_gpu(device) : shape == OCL_SHAPE_GPU;
  if (can.gpu_shaped) {
    can.tile_group = can.group;
    can.tile_items = 4;
    can.tiles_per_group = 1;
    can.reduction_groups = 4 * (int)device->compute_units;
  } else {
    // A core runs a group at a time, and does best on one long run of consecutive entries. The
    // count of groups is fixed so that a sum does not depend on the cores that a job was given.
    can.tile_group = 1;
    can.tile_items = 8;
    can.tiles_per_group = 1024;
    can.reduction_groups = 256;
  }
  can.largest_piece = (size_t)device->memory / MEMORY_FOR_A_TERM;
  if (can.largest_piece > LARGEST_PIECE) can.largest_piece = LARGEST_PIECE;
  can.tiled_sweeps = can.gpu_shaped;
  can.rounds_division = !precision.is_double && device->can_round_division;
  can.needs_build_lock = !strcmp(device->platform_name, "Portable Computing Language");
  // The platform, not the vendor of the card: PoCL and Mesa drive NVIDIA cards too.
  const bool nvidia = !portable && !strcmp(device->platform_name, "NVIDIA CUDA");
  can.polled_results = nvidia && ocl_host_buffer_creator(device);
  can.patience = can.polled_results && can.gpu_shaped ? OCL_PATIENCE : 0;
  can.streaming_loads = can.pins_given_memory = can.cheap_sub_buffers = nvidia;
  can.tensor_cores = nvidia && precision.is_double && !precision.is_complex &&
                     can.group == LARGEST_GROUP && has_double_tensor_cores(device);
  can.offers_atomic_waits = !portable && can.gpu_shaped && is_rocm(device);
  const int sub_group = nvidia || is_rocm(device) ? WARP : device->intel_sub_group;
  const bool has_sub_groups = !portable && can.gpu_shaped && sub_group <= can.group;
  can.sub_group = has_sub_groups && nvidia ? sub_group : 0;
  can.offered_sub_group = has_sub_groups && !nvidia ? sub_group : 0;
  return can;
}
