// The one device of this process, with its in-order queue.
#ifndef OCL_QUEUE_H
#define OCL_QUEUE_H

#include "kernels/runtime/capabilities.h"
#include "kernels/runtime/counters.h"

// AUTO builds a kernel for a sequence of operations once that pays, and ALWAYS at first sight.
typedef enum { OCL_FUSION_OFF, OCL_FUSION_AUTO, OCL_FUSION_ALWAYS, OCL_FUSION_MODES } ocl_fusion;

typedef struct {
  ocl_precision precision;
  ocl_shape shape;
  bool portable;    // no vendor paths
  bool check;       // fill stale copies with NaN
  bool synchronous; // wait for each kernel
  ocl_fusion fusion;
  double build_allowance;      // the seconds that fusion may spend before it has saved any
  const char *cache_directory; // NULL for no disk cache; ocl_open() copies it
  void (*observer)(ocl_activity activity, bool begins); // may be NULL
} ocl_settings;

typedef struct {
  ocl_settings settings;
  ocl_device device;
  ocl_capabilities can;
  size_t scalar_bytes;
  cl_context context;
  cl_command_queue queue;
  ocl_counters counters;
  struct ocl_recorder *recorder; // see kernels/fusion/recorder.h
  ocl_status (*settle)(void);    // the recorder's, or NULL
  ocl_status failure;            // see ocl_fail_for_good()
  char failure_message[OCL_MESSAGE_SIZE];
  const volatile cl_uint *alarm; // in host memory, or NULL until a kernel needs it; see alarm.h
} ocl_runtime;

extern ocl_runtime ocl;

bool ocl_is_open(void);

// Once queued work has failed, no copy on the device can be trusted, so every later use of the
// queue fails with the same message. Returns `status`, and does nothing if that is OCL_OK.
ocl_status ocl_fail_for_good(ocl_status status);

#define OCL_QUEUE(function, ...) OCL_TRY(ocl_fail_for_good(OCL_OUTCOME(function, __VA_ARGS__)))

// Queues the operations that were deferred. It comes before every other use of the queue. If it
// fails it goes on failing, so code that cannot fail may leave the error to the next caller.
static inline ocl_status ocl_settle(void) {
  if (ocl_is_forked_child()) return ocl_refuse_forked_child();
  if (ocl.failure != OCL_OK) return OCL_FAIL(ocl.failure, "%s", ocl.failure_message);
  return ocl.settle ? ocl.settle() : OCL_OK;
}

// Starts what is queued, or waits for all of it.
ocl_status ocl_flush(void);
ocl_status ocl_finish(void);

// After the host has waited for the device: the alarm, or a failure in clean-up code.
ocl_status ocl_check_after_wait(void);

void ocl_begin(ocl_activity activity);
// Returns `status`, so that a call can be wrapped in one statement.
ocl_status ocl_end(ocl_activity activity, ocl_status status);

static inline const char *ocl_device_name(void) {
  return ocl_is_open() ? ocl.device.name : "none";
}

static inline size_t ocl_ceil_div(size_t count, size_t size) {
  return (count + size - 1) / size;
}

// How many bits hold every number up to `largest`.
static inline int ocl_bits_for(uint64_t largest) {
  return largest ? 64 - __builtin_clzll(largest) : 0;
}

static inline size_t ocl_min(size_t a, size_t b) {
  return a < b ? a : b;
}

#endif
