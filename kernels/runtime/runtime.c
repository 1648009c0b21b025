#include "kernels/runtime/runtime.h"

#include "kernels/runtime/alarm.h"
#include "kernels/runtime/early_start.h"
#include "kernels/runtime/last_run.h"
#include "kernels/runtime/mailbox.h"
#include "kernels/runtime/program.h"
#include "kernels/runtime/slabs.h"
#include "kernels/runtime/sub_groups.h"
#include "kernels/runtime/transfer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Returns a copy that lasts until the next call. `directory` may be NULL, or the previous copy.
static const char *keep_directory(const char *directory) {
  static char kept[PATH_MAX];
  if (!directory || strlen(directory) >= sizeof kept) return NULL; // no file could be opened there
  return memmove(kept, directory, strlen(directory) + 1);
}

ocl_status ocl_open(const ocl_device *device, const ocl_settings *settings) {
  cl_int code = CL_SUCCESS;
  OCL_TRY(ocl_watch_for_fork());
  cl_context context = ocl_take_early_context(device);
  if (!context) OCL_TRY(ocl_create_context(device, &context));
  cl_command_queue queue = clCreateCommandQueue(context, device->id, 0, &code);
  if (code != CL_SUCCESS) OCL_CLEAN_UP(clReleaseContext, context);
  OCL_TRY(ocl_check(code, "clCreateCommandQueue"));
  ocl = (ocl_runtime){
      .settings = *settings,
      .device = *device,
      .can = ocl_capabilities_of(device, settings->precision, settings->shape, settings->portable),
      .scalar_bytes = ocl_scalar_size(settings->precision),
      .context = context,
      .queue = queue};
  ocl.settings.cache_directory = keep_directory(settings->cache_directory);
  ocl_sub_groups_allow();
  ocl_last_run_preload();
  return OCL_OK;
}

ocl_status ocl_close(void) {
  (void)ocl_take_early_context(NULL);
  if (!ocl_is_open()) return OCL_OK;
  free(ocl.recorder); // nobody can ask for what it still holds
  ocl.settle = NULL;
  ocl_mailbox_close();
  ocl_alarm_close();
  ocl_transfers_close();
  OCL_CLEAN_UP(clFinish, ocl.queue);
  ocl_last_run_store();
  ocl_programs_close();
  ocl_pool_drain();
  ocl_slabs_close();
  OCL_CLEAN_UP(clReleaseCommandQueue, ocl.queue);
  OCL_CLEAN_UP(clReleaseContext, ocl.context);
  ocl = (ocl_runtime){0};
  return ocl_take_late_failure();
}
