// How this layer fails: a function returns a status for its caller, and leaves a message for the
// user.
//
// Three conventions hold in all of kernels/. Nothing here is collective. One thread makes all the
// calls, unless a header says otherwise. A function that "acquires" a buffer or a struct releases
// what that held before, so it must hold something valid or be all zeros; the caller then owns it,
// and must release it after a failure too.
#ifndef OCL_STATUS_H
#define OCL_STATUS_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>

typedef enum {
  OCL_OK,
  OCL_ERROR_DEVICE, // no device meets the request
  OCL_ERROR_MEMORY,
  OCL_ERROR_LIMIT, // larger than the device or its indices can hold
  OCL_ERROR_MISUSE,
  OCL_ERROR_BUILD,
  OCL_ERROR_DRIVER
} ocl_status;

enum { OCL_MESSAGE_SIZE = 2048 };

// Returns the cause and the remedy of this thread's latest failure. The text lasts until the next.
const char *ocl_message(void);

// Replaces the message, with the arguments of printf().
void ocl_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Turns the code that the OpenCL function `call` returned into a status, and sets the message if it
// is a failure.
ocl_status ocl_check(cl_int code, const char *call);

// Keeps a failure of clean-up code, which cannot return one, for the next wait to report. Only the
// earliest is kept. `call` must be a static string.
void ocl_check_later(cl_int code, const char *call);

// Returns the failure that ocl_check_later() has kept, if any, and forgets it.
ocl_status ocl_take_late_failure(void);

// Returns whether this process was forked from one that had used OpenCL through this layer, if only
// to list the devices. The child has none of the driver's threads, and the driver's locks may be
// held for ever, so any call of the driver could hang. In such a child every use of the device
// fails at once, while releasing and closing succeed and leave the driver alone.
bool ocl_is_forked_child(void);

// Fails in a forked child, with the cause and the remedy. It comes before every call of the driver
// and every access to memory that the driver has mapped.
ocl_status ocl_refuse_forked_child(void);

// Comes before the first call of the driver: it makes every later fork() mark its child, and fails
// in a child that is already marked.
ocl_status ocl_watch_for_fork(void);

// Sets the message and evaluates to `status`.
#define OCL_FAIL(status, ...) (ocl_set_message(__VA_ARGS__), (status))
#define OCL_OUT_OF_HOST_MEMORY() OCL_FAIL(OCL_ERROR_MEMORY, "out of host memory")

// Returns from the caller if `call` fails.
#define OCL_TRY(call)                                                                              \
  do {                                                                                             \
    const ocl_status status_ = (call);                                                             \
    if (status_ != OCL_OK) return status_;                                                         \
  } while (0)

// Calls a function of the driver, unless this is a forked child, and gives the outcome as a status.
#define OCL_OUTCOME(function, ...)                                                                 \
  (ocl_is_forked_child() ? ocl_refuse_forked_child() : ocl_check(function(__VA_ARGS__), #function))

// Calls a function of the driver, and returns from the caller if that fails.
#define OCL_CALL(function, ...) OCL_TRY(OCL_OUTCOME(function, __VA_ARGS__))

// Calls a function of the driver from code that cannot fail. A forked child skips the call.
#define OCL_CLEAN_UP(function, ...)                                                                \
  ocl_check_later(ocl_is_forked_child() ? CL_SUCCESS : function(__VA_ARGS__), #function)

#endif
