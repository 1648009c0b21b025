#include "kernels/runtime/alarm.h"

#include "kernels/runtime/pinned.h"

static ocl_pinned flag;

ocl_status ocl_alarm_get(ocl_buffer *alarm) {
  if (!flag.mem) {
    OCL_TRY(ocl_pinned_create_visible(sizeof(cl_uint), &flag));
    *(cl_uint *)flag.host = 0;
  }
  *alarm = (ocl_buffer){flag.mem, sizeof(cl_uint)};
  return OCL_OK;
}

ocl_status ocl_check_after_wait(void) {
  OCL_TRY(ocl_refuse_forked_child());
  if (!flag.mem || !*(volatile cl_uint *)flag.host) return ocl_take_late_failure();
  return OCL_FAIL(OCL_ERROR_DRIVER,
                  "a kernel on %s waited too long for the results of another work-group. Run with "
                  "-opencl_portable, whose kernels never wait",
                  ocl.device.name);
}

void ocl_alarm_close(void) {
  ocl_pinned_destroy(&flag);
}
