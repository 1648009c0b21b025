// Everything that differs between devices: the shapes of kernels, and the vendor paths.
#ifndef OCL_CAPABILITIES_H
#define OCL_CAPABILITIES_H

#include "kernels/runtime/device.h"
#include "kernels/runtime/scalar.h"

typedef enum { OCL_SHAPE_OF_DEVICE, OCL_SHAPE_GPU, OCL_SHAPE_CPU } ocl_shape;

// No kernel keeps more than this many scalars in local memory for each work-item.
enum { OCL_LOCAL_SCALARS = 9 };

// How often a work-item polls for a result before it gives up, which takes a few seconds.
enum { OCL_PATIENCE = 1 << 23 };

typedef struct {
  bool gpu_shaped;
  int group;           // work-items that share local memory; a power of two
  size_t local_memory; // the bytes of it that the shape of a kernel may take

  // Kernels that stream through vectors work in tiles of tile_group x tile_items entries.
  int tile_group, tile_items;
  int tiles_per_group;  // at least
  int reduction_groups; // at most

  size_t largest_piece; // of a sparse product, in scalars

  bool tiled_sweeps; // a triangle may be solved by tiles; see kernels/factor/tile_table.h

  bool rounds_division;  // the compiler is told to round single precision as the host does
  bool needs_build_lock; // see kernels/runtime/build_lock.h

  // Vendor paths. None changes a bit of any result.
  bool polled_results;    // kernels write reductions to host memory, which the host polls
  bool pins_given_memory; // a buffer that is made on the host's memory page-locks it
  bool cheap_sub_buffers; // a set-up takes its temporaries from slabs; see slabs.h
  bool streaming_loads;   // inline PTX keeps matrix entries from evicting x from the caches
  bool tensor_cores;      // inline PTX multiplies small dense matrices of real doubles
  // A group that has started keeps running, so another may wait for its results. It gives up after
  // this many looks; 0 for no waiting.
  unsigned patience;
  // Triangular solves alone may wait, by atomic loads; see kernels/factor/atomic_waits.h.
  bool offers_atomic_waits, atomic_waits;
  // The work-items in a sub-group, or 0 for the portable forms; see sub_groups.h. Where those forms
  // must first pass a check, the size is only offered.
  int sub_group, offered_sub_group;
} ocl_capabilities;

// Returns the address of NVIDIA's clCreateBufferNV(), or NULL if the device's platform has none.
void *ocl_host_buffer_creator(const ocl_device *device);

// Works out the kernels' shapes and the vendor paths for a device. `shape` may override the
// device's own, and `portable` turns every vendor path off.
ocl_capabilities ocl_capabilities_of(const ocl_device *device, ocl_precision precision,
                                     ocl_shape shape, bool portable);

#endif
