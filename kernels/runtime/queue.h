// The state that all of kernels/ shares: the one device of this process, with its in-order queue.
// runtime.h opens and closes it.
#ifndef OCL_QUEUE_H
#define OCL_QUEUE_H

#include "kernels/runtime/capabilities.h"
#include "kernels/runtime/counters.h"

// AUTO builds a kernel for a sequence of operations once that pays, and ALWAYS at first sight.
typedef enum { OCL_FUSION_OFF, OCL_FUSION_AUTO, OCL_FUSION_ALWAYS, OCL_FUSION_MODES } ocl_fusion;

typedef struct {
  ocl_precision precision;
  ocl_shape shape;
  bool portable;         // no vendor paths
  bool tries_sub_groups; // even if they have not passed; see sub_groups.h
  bool check;            // fill stale copies with NaN
  bool synchronous;      // wait for each kernel
  // A transfer that would wait for earlier kernels does so beforehand, as an activity of its own.
  bool separates_waits;
  ocl_fusion fusion;
  int builders; // the most programs to build at once in the background, or 0; see background.h
  double build_allowance; // with no builders, the seconds that fusion may spend before it saves any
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

// It is all zeros until there is a context, and again after ocl_close().
extern ocl_runtime ocl;

// Returns whether ocl_open() has succeeded and ocl_close() has not been called since.
bool ocl_is_open(void);

// Makes every later use of the queue fail with the current message, because no copy on the device
// can be trusted once queued work has failed. It returns `status`, and does nothing if that is
// OCL_OK.
ocl_status ocl_fail_for_good(ocl_status status);

// Evaluates an expression that gives a status, and shows it to the observer as that activity.
#define OCL_OBSERVED(activity, status) (ocl_begin(activity), ocl_end(activity, status))

// Like OCL_CALL(), for a function that queues work or waits for it, whose failure is final.
#define OCL_QUEUE(function, ...)                                                                   \
  OCL_TRY(ocl_fail_for_good(OCL_OBSERVED(OCL_ACTIVITY_DRIVER, OCL_OUTCOME(function, __VA_ARGS__))))

// Queues the operations that were deferred. It comes before every other use of the queue. Once it
// has failed it goes on failing, so code that cannot fail may leave the error to the next caller.
static inline ocl_status ocl_settle(void) {
  if (ocl_is_forked_child()) return ocl_refuse_forked_child();
  if (ocl.failure != OCL_OK) return OCL_FAIL(ocl.failure, "%s", ocl.failure_message);
  return ocl.settle ? ocl.settle() : OCL_OK;
}

// Settles, and makes the device start on what is queued. It does not wait.
ocl_status ocl_flush(void);

// Settles, and waits until the device has done all that is queued.
ocl_status ocl_finish(void);

// Under `separates_waits`, settles and waits as ocl_finish() does, and otherwise does nothing. Call
// it before a transfer that would wait in any case, and which is counted as the wait.
ocl_status ocl_wait_before_transfer(void);

// Fails if a kernel has raised the alarm (see alarm.h), or if clean-up code has left a failure.
// Call it after each wait for the device, before any result is handed on.
ocl_status ocl_check_after_wait(void);

// Tells the observer, if there is one, that an activity begins. Match it with ocl_end().
void ocl_begin(ocl_activity activity);

// Tells the observer that the activity has ended. It returns `status`, so that a call can be
// wrapped in one statement.
ocl_status ocl_end(ocl_activity activity, ocl_status status);

// Returns the name of the open device, or "none".
static inline const char *ocl_device_name(void) {
  return ocl_is_open() ? ocl.device.name : "none";
}

// Returns count / size, rounded up.
static inline size_t ocl_ceil_div(size_t count, size_t size) {
  return (count + size - 1) / size;
}

// Returns how many bits hold every number up to `largest`.
static inline int ocl_bits_for(uint64_t largest) {
  return largest ? 64 - __builtin_clzll(largest) : 0;
}

// Returns the larger of two sizes.
static inline size_t ocl_max(size_t a, size_t b) {
  return a > b ? a : b;
}

// Returns the smaller of two sizes.
static inline size_t ocl_min(size_t a, size_t b) {
  return a < b ? a : b;
}

#endif
