#include "kernels/runtime/alarm.h"

#include "kernels/runtime/pinned.h"

static ocl_pinned flag;
static cl_mem on_device; // all kernels share it, so that no copy can lower an alarm that was raised

ocl_status ocl_alarm_get(ocl_buffer *alarm) {
  if (!flag.mem) {
    OCL_TRY(ocl_pinned_create_visible(sizeof(cl_uint), &flag));
    *(cl_uint *)flag.host = 0;
    ocl.alarm = flag.host;
  }
  *alarm = (ocl_buffer){.mem = flag.mem, .bytes = sizeof(cl_uint)};
  return OCL_OK;
}

static cl_int create_lowered(size_t bytes, void *mem) {
  cl_uint lowered = 0;
  cl_int code = CL_SUCCESS;
  *(cl_mem *)mem =
      clCreateBuffer(ocl.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, &lowered, &code);
  return code;
}

ocl_status ocl_alarm_get_on_device(ocl_buffer *alarm) {
  OCL_TRY(ocl_alarm_get(alarm));
  if (!on_device) OCL_TRY(ocl_allocate(create_lowered, alarm->bytes, (void *)&on_device));
  alarm->mem = on_device;
  return OCL_OK;
}

ocl_status ocl_alarm_fetch(void) {
  OCL_TRY(ocl_settle());
  OCL_QUEUE(clEnqueueReadBuffer, ocl.queue, on_device, CL_FALSE, 0, sizeof(cl_uint), flag.host, 0,
            NULL, NULL);
  return OCL_OK;
}

void ocl_alarm_close(void) {
  if (on_device) OCL_CLEAN_UP(clReleaseMemObject, on_device);
  on_device = NULL;
  ocl.alarm = NULL;
  ocl_pinned_destroy(&flag);
}
