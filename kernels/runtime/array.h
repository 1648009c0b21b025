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

// Creates an array over host memory that stays the caller's, and gives a vector for all of it,
// which the caller must release.
ocl_status ocl_vector_wrap(void *host, size_t length, ocl_host_memory kind, ocl_vector *vector);

// Returns a new reference to a part of the vector, which the caller must release.
ocl_vector ocl_vector_share(ocl_vector vector, size_t offset, size_t length);

// Gives a reference up. The last one frees the device copy.
void ocl_vector_release(ocl_vector *vector);

// Gives the host pointer, with the current values unless the access only writes.
ocl_status ocl_host_open(ocl_vector vector, ocl_access access, void **host);

// Ends one ocl_host_open(), and takes the access that it was given.
void ocl_host_close(ocl_vector vector, ocl_access access);

// Outdates the device copy, because the host copy has been written by a pointer not meant for it.
void ocl_host_note_written(ocl_vector vector);

// Brings the host copy up to date, and makes the array OCL_ALWAYS_OPEN for the rest of its life.
ocl_status ocl_host_open_for_good(ocl_vector vector);

// The owner of an array that is OCL_ALWAYS_OPEN promises to leave it alone, so that the device may
// run ahead of it. Returns false, and does nothing, for any other array or one that is held
// already.
bool ocl_host_hold(ocl_vector vector);

// Ends a hold that has begun, and brings the host copy up to date.
ocl_status ocl_host_release_hold(ocl_vector vector);

// Returns whether ocl_host_open() would download the array or outdate its device copy.
bool ocl_host_open_costs(ocl_vector vector, ocl_access access);

// Returns whether that access by the host would start with a download.
bool ocl_host_needs_download(ocl_vector vector, ocl_access access);

// Returns whether that access by the device would start with an upload.
bool ocl_device_needs_upload(ocl_vector vector, ocl_access access);

// Returns whether the host was the latest to read the array, or may use it at any moment.
bool ocl_host_read_last(ocl_vector vector);

// Makes the host copy valid, without opening it.
ocl_status ocl_host_update(ocl_vector vector);

// Returns whether the host may write at any moment, so that every kernel pays for transfers.
bool ocl_host_may_write(ocl_vector vector);

// Gives the span in which a kernel finds the vector, with the current values unless the access only
// writes. The array keeps the buffer. An absent vector, {0}, gives a null span.
ocl_status ocl_device_open(ocl_vector vector, ocl_access access, ocl_span *span);

// Moves the device copy out of a slab, so that the program may make sub-buffers of it. Call it
// before an ocl_device_open() whose buffer is lent to the program.
ocl_status ocl_device_prepare_loan(ocl_vector vector);

// Outdates the host copy, or downloads it if a host pointer is open. Call it after a launch, for
// each operand that the launch wrote. After a failure between the opening and this, the operand is
// undefined.
ocl_status ocl_device_close(ocl_vector vector, ocl_access access);

// Sets every entry with no launch or transfer, and returns true. It returns false if that is not
// possible, as for a part of an array or while a host pointer is open.
bool ocl_vector_try_set_uniform(ocl_vector vector, ocl_scalar value);

#endif
