#include "kernels/runtime/alarm.h"

#include "kernels/runtime/pinned.h"

static ocl_pinned flag;

ocl_status ocl_alarm_get(ocl_buffer *alarm) {
  if (!flag.mem) {
    OCL_TRY(ocl_pinned_create_visible(sizeof(cl_uint), &flag));
    *(cl_uint *)flag.host = 0;
    ocl.alarm = flag.host;
  }
  *alarm = (ocl_buffer){.mem = flag.mem, .bytes = sizeof(cl_uint)};
  return OCL_OK;
}

void ocl_alarm_close(void) {
  ocl.alarm = NULL;
  ocl_pinned_destroy(&flag);
}
