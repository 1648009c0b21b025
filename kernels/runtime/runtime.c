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

// It fills in field by field, because the main thread may be asking ocl_is_open().
ocl_status ocl_open_context(const ocl_device *device, const ocl_settings *settings) {
  cl_context context = NULL;
  OCL_TRY(ocl_create_context(device, &context));
  ocl.context = context;
  ocl.device = *device;
  ocl.settings = *settings;
  ocl.settings.cache_directory = keep_directory(settings->cache_directory);
  ocl.can = ocl_capabilities_of(device, settings->precision, settings->shape, settings->portable);
  ocl.scalar_bytes = ocl_scalar_size(settings->precision);
  ocl_sub_groups_allow();
  ocl_last_run_preload();
  return OCL_OK;
}

static void close_context(void) {
  if (!ocl.context) return;
  ocl_programs_close();
  OCL_CLEAN_UP(clReleaseContext, ocl.context);
  ocl = (ocl_runtime){0};
}

ocl_status ocl_open(const ocl_device *device, const ocl_settings *settings) {
  cl_int code = CL_SUCCESS;
  ocl_await_early_start();
  OCL_TRY(ocl_watch_for_fork());
  if (ocl.device.id != device->id) close_context();
  if (!ocl.context) OCL_TRY(ocl_open_context(device, settings));
  ocl.settings.builders = settings->builders;
  ocl.counters = (ocl_counters){0}; // a buffer may have been released since the last closing
  ocl.queue = clCreateCommandQueue(ocl.context, device->id, 0, &code);
  if (code != CL_SUCCESS) close_context();
  return ocl_check(code, "clCreateCommandQueue");
}

static void close_queue(void) {
  free(ocl.recorder); // nobody can ask for what it still holds
  ocl.settle = NULL;
  ocl_mailbox_close();
  ocl_alarm_close();
  ocl_transfers_close();
  OCL_CLEAN_UP(clFinish, ocl.queue);
  ocl_last_run_store();
  ocl_pool_drain();
  ocl_slabs_close();
  OCL_CLEAN_UP(clReleaseCommandQueue, ocl.queue);
}

ocl_status ocl_close(void) {
  ocl_await_early_start();
  if (!ocl.context) return OCL_OK;
  if (ocl_is_open()) close_queue();
  close_context();
  return ocl_take_late_failure();
}
