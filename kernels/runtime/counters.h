// What the device was asked to do, for reports and for tests.
#ifndef OCL_COUNTERS_H
#define OCL_COUNTERS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
  OCL_CARGO_VECTOR,
  OCL_CARGO_PATTERN,
  OCL_CARGO_VALUES,
  OCL_CARGO_HALO,
  OCL_CARGO_OTHER, // index lists, and the few numbers that an analysis returns
  OCL_CARGO_KINDS
} ocl_cargo;

typedef struct {
  uint64_t count, bytes;
} ocl_traffic;

typedef struct {
  uint64_t launches, reductions, allocations, programs_compiled, programs_cached;
  uint64_t waits, buffers_freed;
  uint64_t kernels_over_limit; // built for larger groups than the driver then allowed them
  uint64_t fused_launches, fused_steps;
  uint64_t entries_streamed; // read or written in vectors by products, updates and dots
  ocl_traffic uploads[OCL_CARGO_KINDS], downloads[OCL_CARGO_KINDS];
  size_t bytes_in_use, bytes_held, peak_bytes_held; // held: in use, or idle in the pool
} ocl_counters;

// The stretches of host time that a profiler may want to see. They nest.
typedef enum {
  OCL_ACTIVITY_BUILD,
  OCL_ACTIVITY_UPLOAD,
  OCL_ACTIVITY_DOWNLOAD,
  OCL_ACTIVITY_WAIT,
  OCL_ACTIVITY_DEFERRED,
  OCL_ACTIVITY_DRIVER, // a call that may block until the device is ready for it, such as a launch
  OCL_ACTIVITY_KINDS
} ocl_activity;

// Counts one transfer of that many bytes.
static inline void ocl_count_traffic(ocl_traffic *traffic, size_t bytes) {
  traffic->count++;
  traffic->bytes += bytes;
}

#endif
