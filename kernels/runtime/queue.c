#include "kernels/runtime/queue.h"

#include <stdio.h>

ocl_runtime ocl;

bool ocl_is_open(void) {
  return ocl.queue != NULL;
}

ocl_status ocl_fail_for_good(ocl_status status) {
  if (status == OCL_OK) return status;
  (void)snprintf(ocl.failure_message, sizeof ocl.failure_message, "%s", ocl_message());
  return ocl.failure = status;
}

ocl_status ocl_flush(void) {
  OCL_TRY(ocl_settle());
  OCL_QUEUE(clFlush, ocl.queue);
  return OCL_OK;
}

static ocl_status drain(void) {
  return ocl_fail_for_good(OCL_OBSERVED(OCL_ACTIVITY_WAIT, OCL_OUTCOME(clFinish, ocl.queue)));
}

ocl_status ocl_finish(void) {
  OCL_TRY(ocl_settle());
  ocl.counters.waits++;
  OCL_TRY(drain());
  return ocl_check_after_wait();
}

ocl_status ocl_wait_before_transfer(void) {
  if (!ocl.settings.separates_waits) return OCL_OK;
  OCL_TRY(ocl_settle());
  return drain();
}

ocl_status ocl_check_after_wait(void) {
  OCL_TRY(ocl_refuse_forked_child());
  if (!ocl.alarm || !*ocl.alarm) return ocl_take_late_failure();
  return OCL_FAIL(OCL_ERROR_DRIVER,
                  "a kernel on %s waited too long for the results of another work-group. Run with "
                  "-opencl_portable, whose kernels never wait",
                  ocl.device.name);
}

void ocl_begin(ocl_activity activity) {
  if (ocl.settings.observer) ocl.settings.observer(activity, true);
}

ocl_status ocl_end(ocl_activity activity, ocl_status status) {
  if (ocl.settings.observer) ocl.settings.observer(activity, false);
  return status;
}
