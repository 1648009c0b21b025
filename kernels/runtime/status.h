// How this layer fails: a status for the caller and a message for the user.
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

// The cause and the remedy of the latest failure.
const char *ocl_message(void);
void ocl_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Turns what an OpenCL call returned into a status, and sets the message.
ocl_status ocl_check(cl_int code, const char *call);

// Clean-up code cannot fail, so it leaves OpenCL's answer here for the next wait to report.
void ocl_check_later(cl_int code, const char *call);
ocl_status ocl_take_late_failure(void);

#define OCL_FAIL(status, ...) (ocl_set_message(__VA_ARGS__), (status))
#define OCL_OUT_OF_HOST_MEMORY() OCL_FAIL(OCL_ERROR_MEMORY, "out of host memory")

#define OCL_TRY(call)                                                                              \
  do {                                                                                             \
    const ocl_status status_ = (call);                                                             \
    if (status_ != OCL_OK) return status_;                                                         \
  } while (0)

#define OCL_CALL(function, ...) OCL_TRY(ocl_check(function(__VA_ARGS__), #function))
#define OCL_CLEAN_UP(function, ...) ocl_check_later(function(__VA_ARGS__), #function)

#endif
