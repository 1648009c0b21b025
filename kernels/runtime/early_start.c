#include "kernels/runtime/early_start.h"

#include "kernels/runtime/status.h"

#include <pthread.h>
#include <stdlib.h>

static struct {
  bool is_running;
  pthread_t thread;
  void (*work)(void);
} early;

static void *run(void *unused) {
  early.work();
  return unused;
}

void ocl_start_early(void (*work)(void)) {
  early.work = work;
  // A program that exits must not unload a driver in which the thread still runs.
  early.is_running = ocl_watch_for_fork() == OCL_OK && atexit(ocl_await_early_start) == 0 &&
                     pthread_create(&early.thread, NULL, run, NULL) == 0;
}

void ocl_await_early_start(void) {
  if (early.is_running && !ocl_is_forked_child()) pthread_join(early.thread, NULL);
  early.is_running = false;
}
