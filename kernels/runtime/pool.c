#include "kernels/runtime/pool.h"

#include <string.h>

enum {
  MAX_IDLE_BUFFERS = 256,
  IDLE_SHARE_OF_MEMORY = 16, // others may need the card too
  SMALLEST_BUFFER = 4,       // OpenCL has no empty buffers
  MAX_WASTE_SHARE = 32
};

static ocl_buffer idle[MAX_IDLE_BUFFERS]; // oldest first
static int idle_count;
static bool is_frugal;
static ocl_evictor *evict_caches;

static ocl_buffer take_idle(int position) {
  const ocl_buffer buffer = idle[position];
  idle_count--;
  memmove(&idle[position], &idle[position + 1], (size_t)(idle_count - position) * sizeof *idle);
  return buffer;
}

static void free_oldest(void) {
  (void)ocl_settle(); // a deferred operation may still use it
  const ocl_buffer buffer = take_idle(0);
  ocl.counters.buffers_freed++;
  ocl.counters.bytes_held -= buffer.bytes;
  ocl_begin(OCL_ACTIVITY_DRIVER);
  OCL_CLEAN_UP(clReleaseMemObject, buffer.mem);
  (void)ocl_end(OCL_ACTIVITY_DRIVER, OCL_OK);
}

void ocl_pool_drain(void) {
  while (idle_count > 0) free_oldest();
}

void ocl_pool_be_frugal(bool begins) {
  is_frugal = begins;
}

void ocl_pool_set_evictor(ocl_evictor *evictor) {
  evict_caches = evictor;
}

static bool reuse(size_t bytes, ocl_buffer *buffer) {
  for (int i = idle_count - 1; i >= 0; i--) {
    if (idle[i].bytes < bytes || idle[i].bytes - bytes > bytes / MAX_WASTE_SHARE) continue;
    *buffer = take_idle(i);
    return true;
  }
  return false;
}

// Some drivers allocate only at first use, so the buffer is moved to the device at once.
static cl_int create(size_t bytes, void *result) {
  cl_int code = CL_SUCCESS;
  cl_mem mem = clCreateBuffer(ocl.context, CL_MEM_READ_WRITE, bytes, NULL, &code);
  if (code != CL_SUCCESS) return code;
  code = clEnqueueMigrateMemObjects(ocl.queue, 1, &mem, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                    NULL, NULL);
  if (code == CL_SUCCESS)
    *(ocl_buffer *)result = (ocl_buffer){.mem = mem, .bytes = bytes};
  else
    OCL_CLEAN_UP(clReleaseMemObject, mem);
  return code;
}

static bool is_shortage(cl_int code) {
  return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
         code == CL_OUT_OF_HOST_MEMORY;
}

// The driver frees a buffer only once the queue is done with it.
static ocl_status make_room(bool drops_caches) {
  OCL_TRY(ocl_settle());
  if (drops_caches && evict_caches) evict_caches();
  ocl_pool_drain();
  return ocl_finish();
}

ocl_status ocl_allocate(ocl_creator *creator, size_t bytes, void *result) {
  const size_t *held = &ocl.counters.bytes_held, memory = (size_t)ocl.device.memory;
  OCL_TRY(ocl_refuse_forked_child());
  ocl_begin(OCL_ACTIVITY_DRIVER);
  cl_int code = creator(bytes, result);
  (void)ocl_end(OCL_ACTIVITY_DRIVER, OCL_OK);
  for (int attempt = 0; attempt < 2 && is_shortage(code); attempt++) {
    OCL_TRY(make_room(attempt > 0));
    code = creator(bytes, result);
  }
  if (is_shortage(code))
    return OCL_FAIL(OCL_ERROR_MEMORY,
                    "out of device memory on %s: %zu bytes asked for, %zu held by this rank, and "
                    "%zu available less what others hold. Spread the problem over more devices",
                    ocl.device.name, bytes, *held, memory - ocl_min(*held, memory));
  OCL_TRY(ocl_check(code, "an allocation"));
  ocl.counters.allocations++;
  return OCL_OK;
}

static ocl_status allocate(size_t bytes, ocl_buffer *buffer) {
  ocl_counters *counters = &ocl.counters;
  while (is_frugal && idle_count > 0 && counters->bytes_held + bytes > counters->peak_bytes_held)
    free_oldest();
  OCL_TRY(ocl_allocate(create, bytes, buffer));
  counters->bytes_held += bytes;
  if (counters->bytes_held > counters->peak_bytes_held)
    counters->peak_bytes_held = counters->bytes_held;
  return OCL_OK;
}

ocl_status ocl_buffer_acquire(size_t bytes, ocl_buffer *buffer) {
  ocl_buffer_release(buffer);
  OCL_TRY(ocl_refuse_forked_child());
  if (bytes > ocl.device.largest_buffer)
    return OCL_FAIL(OCL_ERROR_LIMIT,
                    "an array of %zu bytes exceeds the largest buffer of %s, %zu bytes. Spread the "
                    "problem over more ranks",
                    bytes, ocl.device.name, (size_t)ocl.device.largest_buffer);
  if (bytes < SMALLEST_BUFFER) bytes = SMALLEST_BUFFER;
  if (!reuse(bytes, buffer)) OCL_TRY(allocate(bytes, buffer));
  ocl.counters.bytes_in_use += buffer->bytes;
  return ocl_buffer_poison(*buffer);
}

void ocl_buffer_release(ocl_buffer *buffer) {
  if (buffer->mem && ocl_is_open()) {
    if (idle_count == MAX_IDLE_BUFFERS) free_oldest();
    idle[idle_count++] = *buffer;
    ocl.counters.bytes_in_use -= buffer->bytes;
    // The newest always stays, or a large temporary would be allocated in every iteration.
    while (idle_count > 1 && ocl.counters.bytes_held - ocl.counters.bytes_in_use >
                                 ocl.device.memory / IDLE_SHARE_OF_MEMORY)
      free_oldest();
  } else if (buffer->mem) {
    OCL_CLEAN_UP(clReleaseMemObject, buffer->mem);
  }
  *buffer = (ocl_buffer){0};
}

void ocl_buffer_move(ocl_buffer *from, ocl_buffer *to) {
  ocl_buffer_release(to);
  *to = *from;
  *from = (ocl_buffer){0};
}

ocl_status ocl_buffer_copy(ocl_buffer from, ocl_buffer to, size_t to_offset, size_t bytes) {
  if (bytes == 0) return OCL_OK;
  OCL_TRY(ocl_settle());
  ocl.counters.launches++;
  OCL_QUEUE(clEnqueueCopyBuffer, ocl.queue, from.mem, to.mem, 0, to_offset, bytes, 0, NULL, NULL);
  return OCL_OK;
}

static ocl_status fill(ocl_buffer buffer, const void *pattern, size_t pattern_bytes, size_t count) {
  OCL_TRY(ocl_settle());
  OCL_QUEUE(clEnqueueFillBuffer, ocl.queue, buffer.mem, pattern, pattern_bytes, 0,
            pattern_bytes * count, 0, NULL, NULL);
  return OCL_OK;
}

ocl_status ocl_buffer_fill(ocl_buffer buffer, const void *pattern, size_t pattern_bytes,
                           size_t count) {
  if (count == 0) return OCL_OK;
  ocl.counters.launches++;
  return fill(buffer, pattern, pattern_bytes, count);
}

ocl_status ocl_buffer_acquire_filled(size_t count, cl_uint value, ocl_buffer *buffer) {
  OCL_TRY(ocl_buffer_acquire(count * sizeof value, buffer));
  return ocl_buffer_fill(*buffer, &value, sizeof value, count);
}

ocl_status ocl_buffer_poison(ocl_buffer buffer) {
  const cl_uint all_ones = CL_UINT_MAX; // a NaN in either precision
  if (!ocl.settings.check || !buffer.mem) return OCL_OK;
  return fill(buffer, &all_ones, sizeof all_ones, buffer.bytes / sizeof all_ones);
}
