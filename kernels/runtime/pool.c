#include "kernels/runtime/pool.h"

#include "kernels/runtime/slabs.h"

#include <string.h>

enum {
  MAX_IDLE_BUFFERS = 256,
  IDLE_SHARE_OF_MEMORY = 16, // others may need the card too
  SMALLEST_BUFFER = 4,       // OpenCL has no empty buffers
  MAX_WASTE_SHARE = 32,
  LARGE_BUFFER = 1 << 18 // smaller ones add little to the peak of memory, and are cheap to create
};

static ocl_buffer idle[MAX_IDLE_BUFFERS]; // oldest first
static int idle_count;
static int set_up_depth; // set-ups may nest
static ocl_evictor *evict_caches;

static ocl_buffer take_idle(int position) {
  const ocl_buffer buffer = idle[position];
  idle_count--;
  memmove(&idle[position], &idle[position + 1], (size_t)(idle_count - position) * sizeof *idle);
  return buffer;
}

static void free_idle(int position) {
  (void)ocl_settle(); // a deferred operation may still use it
  const ocl_buffer buffer = take_idle(position);
  ocl.counters.buffers_freed++;
  ocl.counters.bytes_held -= buffer.bytes;
  ocl_begin(OCL_ACTIVITY_DRIVER);
  OCL_CLEAN_UP(clReleaseMemObject, buffer.mem);
  (void)ocl_end(OCL_ACTIVITY_DRIVER, OCL_OK);
}

void ocl_pool_drain(void) {
  while (idle_count > 0) free_idle(0);
}

bool ocl_pool_push_set_up(bool applies) {
  set_up_depth += applies;
  return applies;
}

void ocl_pool_pop_set_up(const bool *applies) {
  set_up_depth -= *applies;
}

static void make_idle(ocl_buffer buffer) {
  if (!buffer.mem) return;
  if (idle_count == MAX_IDLE_BUFFERS) free_idle(0);
  idle[idle_count++] = buffer;
  // The newest always stays, or a large temporary would be allocated in every iteration.
  while (idle_count > 1 && ocl.counters.bytes_held - ocl.counters.bytes_in_use >
                               ocl.device.memory / IDLE_SHARE_OF_MEMORY)
    free_idle(0);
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

// Frees large idle buffers until no more than that many bytes are held.
static void shrink_to(size_t bytes) {
  for (int i = 0; i < idle_count && ocl.counters.bytes_held > bytes;)
    if (idle[i].bytes > LARGE_BUFFER)
      free_idle(i);
    else
      i++;
}

static ocl_status allocate(size_t bytes, ocl_buffer *buffer) {
  ocl_counters *counters = &ocl.counters;
  if (set_up_depth && bytes > LARGE_BUFFER)
    shrink_to(counters->peak_bytes_held - ocl_min(bytes, counters->peak_bytes_held));
  OCL_TRY(ocl_allocate(create, bytes, buffer));
  counters->bytes_held += bytes;
  counters->peak_bytes_held = ocl_max(counters->peak_bytes_held, counters->bytes_held);
  return OCL_OK;
}

static bool take_smallest_that_fits(size_t bytes, ocl_buffer *buffer) {
  int best = -1;
  for (int i = 0; i < idle_count; i++)
    if (idle[i].bytes >= bytes && (best < 0 || idle[i].bytes < idle[best].bytes)) best = i;
  if (best >= 0) *buffer = take_idle(best);
  return best >= 0;
}

// All idle buffers are too small, so one slab takes their place. A set-up that is repeated thus
// soon finds all that it needs.
static ocl_status allocate_slab(size_t bytes, ocl_buffer *slab) {
  const size_t held = ocl.counters.bytes_held;
  shrink_to(0);
  const size_t freed = ocl_min(held - ocl.counters.bytes_held, (size_t)ocl.device.largest_buffer);
  return allocate(ocl_max(freed, bytes), slab);
}

// Deferred operations tell memory apart by its handles, so none may wait while it changes hands.
static ocl_status carve(size_t bytes, ocl_buffer *buffer) {
  ocl_buffer slab;
  OCL_TRY(ocl_settle());
  if (!ocl_slabs_have_room(bytes)) {
    if (!take_smallest_that_fits(bytes, &slab)) OCL_TRY(allocate_slab(bytes, &slab));
    ocl_slab_add(slab);
  }
  const ocl_status status = ocl_slab_carve(bytes, buffer, &slab);
  make_idle(slab);
  return status;
}

ocl_status ocl_buffer_acquire(size_t bytes, ocl_buffer *buffer) {
  ocl_buffer_release(buffer);
  OCL_TRY(ocl_refuse_forked_child());
  if (bytes > ocl.device.largest_buffer)
    return OCL_FAIL(OCL_ERROR_LIMIT,
                    "an array of %zu bytes exceeds the largest buffer of %s, %zu bytes. Spread the "
                    "problem over more devices, or over more ranks with -opencl_gather false",
                    bytes, ocl.device.name, (size_t)ocl.device.largest_buffer);
  bytes = ocl_max(bytes, SMALLEST_BUFFER);
  // In powers of two, a set-up's many small temporaries can take each other's places.
  if (set_up_depth && bytes < LARGE_BUFFER) bytes = (size_t)1 << ocl_bits_for(bytes - 1);
  const bool carves =
      set_up_depth && bytes > LARGE_BUFFER && ocl.can.cheap_sub_buffers && ocl_slabs_can_grow();
  if (!reuse(bytes, buffer)) OCL_TRY(carves ? carve(bytes, buffer) : allocate(bytes, buffer));
  ocl.counters.bytes_in_use += buffer->bytes;
  return ocl_buffer_poison(*buffer);
}

ocl_status ocl_buffer_make_whole(ocl_buffer *buffer) {
  OCL_SCRATCH(whole);
  if (!ocl_is_part_of_slab(*buffer)) return OCL_OK;
  OCL_TRY(allocate(buffer->bytes, &whole));
  ocl.counters.bytes_in_use += whole.bytes;
  OCL_TRY(ocl_buffer_copy(*buffer, whole, 0, whole.bytes));
  ocl_buffer_move(&whole, buffer);
  return OCL_OK;
}

static void return_to_slab(ocl_buffer part) {
  ocl_buffer emptied;
  (void)ocl_settle(); // a deferred operation may still use it
  ocl.counters.buffers_freed++;
  ocl_slab_return(part, &emptied);
  make_idle(emptied);
}

void ocl_buffer_release(ocl_buffer *buffer) {
  if (buffer->mem && ocl_is_open()) {
    ocl.counters.bytes_in_use -= buffer->bytes;
    if (buffer->bytes > LARGE_BUFFER && ocl_is_part_of_slab(*buffer))
      return_to_slab(*buffer);
    else
      make_idle(*buffer);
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
