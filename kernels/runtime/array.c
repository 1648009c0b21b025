#include "kernels/runtime/array.h"

#include "kernels/runtime/fingerprint.h"
#include "kernels/runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

struct ocl_array {
  char *host;
  ocl_buffer device;
  size_t length;
  bool host_valid, device_valid, uniform, always_open, host_read_last;
  bool is_held;           // it is always open, but its owner has promised to leave it alone
  bool was_open_to_write; // at some time, which helps to name the cause of a broken seal
  bool is_sealed;
  uint64_t seal;    // the checksum of the host memory, which only we may change while it is sealed
  ocl_scalar value; // if uniform
  int readers, writers, references;
};

ocl_status ocl_vector_wrap(void *host, size_t length, ocl_host_memory kind, ocl_vector *vector) {
  if (length > INT32_MAX)
    return OCL_FAIL(OCL_ERROR_LIMIT,
                    "a vector with %zu entries on one rank exceeds the limit of 2^31 - 1. Spread "
                    "it over more ranks",
                    length);
  ocl_array *array = malloc(sizeof *array);
  if (!array) return OCL_OUT_OF_HOST_MEMORY();
  *array = (ocl_array){.host = host,
                       .length = length,
                       .host_valid = kind != OCL_HOLDS_NOTHING,
                       .uniform = kind == OCL_HOLDS_ZEROS || kind == OCL_HOLDS_NOTHING,
                       .always_open = kind == OCL_ALWAYS_OPEN,
                       .references = 1};
  *vector = (ocl_vector){array, 0, length};
  return OCL_OK;
}

ocl_vector ocl_vector_share(ocl_vector vector, size_t offset, size_t length) {
  vector.array->references++;
  return (ocl_vector){vector.array, vector.offset + offset, length};
}

void ocl_vector_release(ocl_vector *vector) {
  if (vector->array && --vector->array->references == 0) {
    ocl_buffer_release(&vector->array->device);
    free(vector->array);
  }
  *vector = (ocl_vector){0};
}

static ocl_vector whole(ocl_array *array) {
  return (ocl_vector){array, 0, array->length};
}

// Writing a part of an array needs the old values too, since the rest must be kept.
static bool needs_old_values(ocl_vector vector, ocl_access access) {
  return access & OCL_READ || vector.length < vector.array->length;
}

bool ocl_host_may_write(ocl_vector vector) {
  return (vector.array->always_open && !vector.array->is_held) || vector.array->writers > 0;
}

static bool has_open_pointer(ocl_vector vector) {
  return vector.array->readers > 0 || ocl_host_may_write(vector);
}

static uint64_t host_checksum(const ocl_array *array) {
  return ocl_fingerprint(array->host, array->length * ocl.scalar_bytes);
}

// With checks on, takes a checksum by which check_seal() finds a write that nobody announced. Call
// it after writing the host memory, or on coming to depend on it.
static void seal(ocl_array *array) {
  array->is_sealed = ocl.settings.check && array->host && !ocl_host_may_write(whole(array));
  if (array->is_sealed) array->seal = host_checksum(array);
}

static ocl_status check_seal(const ocl_array *array) {
  if (!array->is_sealed || array->seal == host_checksum(array)) return OCL_OK;
  if (array->is_held)
    return OCL_FAIL(OCL_ERROR_MISUSE,
                    "the array of a solve's vector was written while the solve ran, and not by one "
                    "of its callbacks. Write it before or after KSPSolve()");
  if (array->readers > 0 || !array->was_open_to_write)
    return OCL_FAIL(OCL_ERROR_MISUSE,
                    "a vector was written through a pointer that was read-only. Call VecGetArray() "
                    "in place of VecGetArrayRead()");
  return OCL_FAIL(
      OCL_ERROR_MISUSE,
      "a vector was written through a pointer that had been restored, or was read-only. "
      "Call VecGetArray() again, or restore the array later");
}

static ocl_status upload(ocl_vector part) {
  const size_t offset = part.offset * ocl.scalar_bytes;
  return ocl_upload(OCL_CARGO_VECTOR, part.array->device, offset, part.array->host + offset,
                    part.length * ocl.scalar_bytes);
}

static ocl_status download(ocl_vector part) {
  const size_t offset = part.offset * ocl.scalar_bytes;
  return ocl_download(OCL_CARGO_VECTOR, part.array->host + offset, part.array->device, offset,
                      part.length * ocl.scalar_bytes);
}

static void outdate_host(ocl_array *array) {
  if (ocl.settings.check && array->host_valid)
    memset(array->host, 0xff, array->length * ocl.scalar_bytes); // a NaN in either precision
  if (array->host_valid) seal(array);
  array->host_valid = false;
}

static ocl_status outdate_device(ocl_array *array) {
  const bool was_valid = array->device_valid;
  array->device_valid = false;
  return was_valid ? ocl_buffer_poison(array->device) : OCL_OK;
}

ocl_status ocl_host_update(ocl_vector vector) {
  ocl_array *array = vector.array;
  if (array->host_valid) return OCL_OK;
  if (array->uniform) {
    const ocl_precision precision = ocl.settings.precision;
    for (size_t i = 0; i < array->length; i++)
      ocl_scalar_store(precision, array->host, i, array->value);
  } else {
    OCL_TRY(download(whole(array)));
  }
  array->host_valid = true;
  seal(array);
  return OCL_OK;
}

bool ocl_host_needs_download(ocl_vector vector, ocl_access access) {
  return !vector.array->host_valid && !vector.array->uniform && needs_old_values(vector, access);
}

bool ocl_device_needs_upload(ocl_vector vector, ocl_access access) {
  return !vector.array->device_valid && !vector.array->uniform && needs_old_values(vector, access);
}

bool ocl_host_read_last(ocl_vector vector) {
  return vector.array->host_read_last || ocl_host_may_write(vector);
}

bool ocl_host_open_costs(ocl_vector vector, ocl_access access) {
  const ocl_array *array = vector.array;
  return array->device_valid && (access & OCL_WRITE || ocl_host_needs_download(vector, access));
}

ocl_status ocl_host_open(ocl_vector vector, ocl_access access, void **host) {
  ocl_array *array = vector.array;
  OCL_TRY(check_seal(array));
  if (access & OCL_READ) array->host_read_last = true;
  if (needs_old_values(vector, access)) OCL_TRY(ocl_host_update(vector));
  array->host_valid = true;
  if (access & OCL_WRITE) {
    array->uniform = array->is_sealed = false;
    OCL_TRY(outdate_device(array));
    array->was_open_to_write = true;
    array->writers++;
  } else {
    if (array->uniform && !array->is_sealed) seal(array);
    array->readers++;
  }
  *host = array->host ? array->host + vector.offset * ocl.scalar_bytes : NULL;
  return OCL_OK;
}

ocl_status ocl_host_open_for_good(ocl_vector vector) {
  void *host = NULL;
  OCL_TRY(ocl_host_open(vector, OCL_READ_WRITE, &host));
  ocl_host_close(vector, OCL_READ_WRITE);
  vector.array->always_open = true;
  return OCL_OK;
}

void ocl_host_note_written(ocl_vector vector) {
  ocl_array *array = vector.array;
  if (array->host_valid) array->device_valid = array->uniform = array->is_sealed = false;
}

void ocl_host_close(ocl_vector vector, ocl_access access) {
  --*(access & OCL_WRITE ? &vector.array->writers : &vector.array->readers);
  if (access & OCL_WRITE) ocl_host_note_written(vector);
}

bool ocl_host_hold(ocl_vector vector) {
  ocl_array *array = vector.array;
  if (!array->always_open || array->is_held) return false;
  ocl_host_note_written(vector);
  array->is_held = true;
  return true;
}

ocl_status ocl_host_release_hold(ocl_vector vector) {
  ocl_status status = check_seal(vector.array);
  if (status == OCL_OK) status = ocl_host_update(vector);
  vector.array->is_held = false;
  ocl_host_note_written(vector);
  return status;
}

static ocl_status update_device(ocl_array *array) {
  if (array->device_valid) return OCL_OK;
  if (array->uniform) {
    cl_double2 pattern;
    ocl_scalar_store(ocl.settings.precision, &pattern, 0, array->value);
    OCL_TRY(ocl_buffer_fill(array->device, &pattern, ocl.scalar_bytes, array->length));
  } else {
    OCL_TRY(upload(whole(array)));
  }
  array->device_valid = true;
  seal(array);
  return OCL_OK;
}

ocl_status ocl_device_open(ocl_vector vector, ocl_access access, ocl_span *span) {
  ocl_array *array = vector.array;
  *span = (ocl_span){0};
  if (vector.length == 0 || access == OCL_UNUSED) return OCL_OK;
  if (!array->host)
    return OCL_FAIL(OCL_ERROR_MISUSE, "a vector has no array. Give it one with VecPlaceArray()");
  if (!array->device.mem)
    OCL_TRY(ocl_buffer_acquire(array->length * ocl.scalar_bytes, &array->device));
  *span = (ocl_span){array->device, vector.offset};
  OCL_TRY(check_seal(array));
  if (access & OCL_READ) array->host_read_last = false;
  if (ocl_host_may_write(vector)) return access & OCL_READ ? upload(vector) : OCL_OK;
  return needs_old_values(vector, access) ? update_device(array) : OCL_OK;
}

ocl_status ocl_device_prepare_loan(ocl_vector vector) {
  return vector.length ? ocl_buffer_make_whole(&vector.array->device) : OCL_OK;
}

ocl_status ocl_device_close(ocl_vector vector, ocl_access access) {
  ocl_array *array = vector.array;
  if (vector.length == 0 || !(access & OCL_WRITE)) return OCL_OK;
  array->uniform = false;
  array->device_valid = !ocl_host_may_write(vector);
  if (has_open_pointer(vector)) {
    OCL_TRY(download(vector));
    seal(array);
  } else {
    outdate_host(array);
  }
  return OCL_OK;
}

bool ocl_vector_try_set_uniform(ocl_vector vector, ocl_scalar value) {
  ocl_array *array = vector.array;
  if (vector.length == 0) return true;
  if (vector.length < array->length || has_open_pointer(vector) || !array->host) return false;
  if (outdate_device(array) != OCL_OK) return false; // the caller's next step fails too
  outdate_host(array);
  array->uniform = true;
  array->value = value;
  return true;
}
