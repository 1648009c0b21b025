#include "kernels/runtime/early_start.h"

#include "kernels/runtime/choice.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
  bool has_started, is_running;
  pthread_t thread;
  char request[OCL_NAME_SIZE];
  bool needs_fp64;
  int local_rank;
  cl_device_id device;
  cl_context context;
} early;

ocl_status ocl_create_context(const ocl_device *device, cl_context *context) {
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)device->platform, 0};
  cl_int code = CL_SUCCESS;
  *context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
  return ocl_check(code, "clCreateContext");
}

static ocl_status start(void) {
  ocl_device_list list;
  ocl_choice choice;
  OCL_TRY(ocl_list_devices(&list));
  OCL_TRY(ocl_choose_device(&list, early.request, early.needs_fp64, early.local_rank, &choice));
  if (early.local_rank >= choice.peers) return OCL_OK;
  early.device = list.devices[choice.index].id;
  return ocl_create_context(&list.devices[choice.index], &early.context);
}

static void *run(void *unused) {
  (void)start();
  return unused;
}

void ocl_start_early(const char *request, bool needs_fp64, int local_rank) {
  if (early.has_started) return;
  early.has_started = true;
  (void)snprintf(early.request, sizeof early.request, "%s", request);
  early.needs_fp64 = needs_fp64;
  early.local_rank = local_rank;
  // A program that exits must not unload a driver in which the thread still runs.
  early.is_running = ocl_watch_for_fork() == OCL_OK && atexit(ocl_await_early_start) == 0 &&
                     pthread_create(&early.thread, NULL, run, NULL) == 0;
}

void ocl_await_early_start(void) {
  if (early.is_running && !ocl_is_forked_child()) pthread_join(early.thread, NULL);
  early.is_running = false;
}

cl_context ocl_take_early_context(const ocl_device *device) {
  ocl_await_early_start();
  cl_context context = early.context;
  early.context = NULL;
  if (!context || (device && device->id == early.device)) return context;
  OCL_CLEAN_UP(clReleaseContext, context);
  return NULL;
}
