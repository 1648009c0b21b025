#include "kernels/runtime/pinned.h"

static cl_int adopt(cl_mem mem, cl_map_flags access, size_t bytes, ocl_pinned *pinned) {
  cl_int code = CL_SUCCESS;
  ocl_begin(OCL_ACTIVITY_WAIT); // the map comes after all that is queued
  void *host = clEnqueueMapBuffer(ocl.queue, mem, CL_TRUE, access, 0, bytes, 0, NULL, NULL, &code);
  (void)ocl_end(OCL_ACTIVITY_WAIT, OCL_OK);
  if (code == CL_SUCCESS)
    *pinned = (ocl_pinned){.mem = mem, .host = host};
  else
    OCL_CLEAN_UP(clReleaseMemObject, mem);
  return code;
}

static cl_int create(size_t bytes, void *pinned) {
  cl_int code = CL_SUCCESS;
  cl_mem mem =
      clCreateBuffer(ocl.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
  return code == CL_SUCCESS ? adopt(mem, CL_MAP_READ | CL_MAP_WRITE, bytes, pinned) : code;
}

static cl_int create_visible(size_t bytes, void *pinned) {
  enum { MEM_LOCATION_HOST_NV = 1 }; // from the extension cl_nv_create_buffer
  const union {
    void *address;
    cl_mem(CL_API_CALL *call)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);
  } creator = {ocl_host_buffer_creator(&ocl.device)};
  cl_int code = CL_SUCCESS;
  if (!creator.call) return create(bytes, pinned);
  cl_mem mem =
      creator.call(ocl.context, CL_MEM_READ_WRITE, MEM_LOCATION_HOST_NV, bytes, NULL, &code);
  return code == CL_SUCCESS ? adopt(mem, CL_MAP_READ | CL_MAP_WRITE, bytes, pinned) : code;
}

ocl_status ocl_pinned_create(size_t bytes, ocl_pinned *pinned) {
  return ocl_allocate(create, bytes, pinned);
}

ocl_status ocl_pinned_create_visible(size_t bytes, ocl_pinned *pinned) {
  return ocl_allocate(create_visible, bytes, pinned);
}

// No kernel uses the buffer. It is mapped only for reading, so that unmapping copies nothing.
void ocl_pinned_wrap(void *host, size_t bytes, ocl_pinned *pinned) {
  cl_int code = CL_SUCCESS;
  if (!ocl.can.pins_given_memory || bytes == 0) return;
  cl_mem mem = clCreateBuffer(ocl.context, CL_MEM_USE_HOST_PTR, bytes, host, &code);
  if (code == CL_SUCCESS) (void)adopt(mem, CL_MAP_READ, bytes, pinned);
}

// The queue is in order, so a wait for one transfer is a wait for all before it.
static uint64_t last_started, last_finished;

static cl_int outcome_of(cl_event ended) {
  cl_int outcome = CL_SUCCESS;
  const cl_int code =
      clGetEventInfo(ended, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
  return code == CL_SUCCESS && outcome < 0 ? outcome : code;
}

static cl_int await(ocl_pinned *pinned) {
  if (!pinned->pending) return CL_SUCCESS;
  const bool may_be_running = pinned->number > last_finished;
  ocl_begin(OCL_ACTIVITY_DRIVER);
  const cl_int waited =
      may_be_running ? clWaitForEvents(1, &pinned->pending) : outcome_of(pinned->pending);
  (void)ocl_end(OCL_ACTIVITY_DRIVER, OCL_OK);
  ocl.counters.waits += may_be_running;
  if (may_be_running && waited == CL_SUCCESS) last_finished = pinned->number;
  const cl_int released = clReleaseEvent(pinned->pending);
  pinned->pending = NULL;
  return waited != CL_SUCCESS ? waited : released;
}

ocl_status ocl_pinned_wait(ocl_pinned *pinned) {
  OCL_TRY(ocl_refuse_forked_child());
  return ocl_fail_for_good(ocl_check(await(pinned), "a transfer"));
}

void ocl_pinned_destroy(ocl_pinned *pinned) {
  if (!pinned->mem) return;
  OCL_CLEAN_UP(await, pinned);
  if (ocl_is_open())
    OCL_CLEAN_UP(clEnqueueUnmapMemObject, ocl.queue, pinned->mem, pinned->host, 0, NULL, NULL);
  OCL_CLEAN_UP(clReleaseMemObject, pinned->mem);
  *pinned = (ocl_pinned){0};
}

static ocl_status prepare_transfer(ocl_pinned *pinned) {
  OCL_TRY(ocl_pinned_wait(pinned));
  pinned->number = ++last_started;
  return ocl_settle();
}

ocl_status ocl_pinned_start_upload(ocl_pinned *pinned, ocl_buffer to, size_t offset, size_t bytes) {
  OCL_TRY(prepare_transfer(pinned));
  OCL_QUEUE(clEnqueueWriteBuffer, ocl.queue, to.mem, CL_FALSE, offset, bytes, pinned->host, 0, NULL,
            &pinned->pending);
  return ocl_flush();
}

ocl_status ocl_pinned_start_download(ocl_pinned *pinned, ocl_buffer from, size_t offset,
                                     size_t bytes) {
  OCL_TRY(prepare_transfer(pinned));
  OCL_QUEUE(clEnqueueReadBuffer, ocl.queue, from.mem, CL_FALSE, offset, bytes, pinned->host, 0,
            NULL, &pinned->pending);
  return ocl_flush();
}
