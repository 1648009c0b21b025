// The one owner of coherence: it knows which of an array's host and device copies is valid.
//
// - At least one copy is valid, or the array is uniform: all entries hold one known value, and
//   either copy is made by a fill.
// - While a host pointer is open the host copy stays valid: a kernel's result is downloaded at
//   once. While a writable one is open the device copy is never trusted.
// - A write through a pointer that has been closed cannot be followed. With checks on, a checksum
//   finds it wherever it would matter.
#ifndef OCL_ARRAY_H
#define OCL_ARRAY_H

#include "kernels/runtime/pool.h"

typedef struct ocl_array ocl_array;

// A run of an array's scalars. Any number of vectors may share an array.
typedef struct {
  ocl_array *array;
  size_t offset, length;
} ocl_vector;

// Where a kernel finds a vector.
typedef struct {
  ocl_buffer buffer;
  size_t offset;
} ocl_span;

// OCL_WRITE promises to overwrite every entry of the vector.
typedef enum { OCL_UNUSED, OCL_READ, OCL_WRITE, OCL_READ_WRITE } ocl_access;

typedef enum {
  OCL_HOLDS_VALUES,
  OCL_HOLDS_ZEROS,
  OCL_HOLDS_NOTHING, // the vector is zero, and its host memory is first written when needed
  OCL_ALWAYS_OPEN    // its owner may read or write it at any time
} ocl_host_memory;

// A new array over host memory that stays the caller's.
ocl_status ocl_vector_wrap(void *host, size_t length, ocl_host_memory kind, ocl_vector *vector);
ocl_vector ocl_vector_share(ocl_vector vector, size_t offset, size_t length);
void ocl_vector_release(ocl_vector *vector);

ocl_status ocl_host_open(ocl_vector vector, ocl_access access, void **host);
void ocl_host_close(ocl_vector vector, ocl_access access);
// From now on the array is OCL_ALWAYS_OPEN.
ocl_status ocl_host_open_for_good(ocl_vector vector);
// Whether opening would download the array or outdate its device copy.
bool ocl_host_open_costs(ocl_vector vector, ocl_access access);
bool ocl_host_needs_download(ocl_vector vector, ocl_access access);
bool ocl_device_needs_upload(ocl_vector vector, ocl_access access);
// Whether the latest to read the array was the host.
bool ocl_host_read_last(ocl_vector vector);
ocl_status ocl_host_update(ocl_vector vector);
// Whether the host may write at any moment, so that every kernel pays for transfers.
bool ocl_host_may_write(ocl_vector vector);

// Open every operand, launch, then close those that were written. After a failure in between,
// those are undefined. An absent vector, {0}, gives a null span.
ocl_status ocl_device_open(ocl_vector vector, ocl_access access, ocl_span *span);
ocl_status ocl_device_close(ocl_vector vector, ocl_access access);

// Sets every entry with no launch or transfer, if that is possible.
bool ocl_vector_try_set_uniform(ocl_vector vector, ocl_scalar value);

// Zero unless the settings ask for checks.
uint64_t ocl_checksum(const void *data, size_t bytes);

#endif
