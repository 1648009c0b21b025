// A launch is one statement: the kernel, its size, its arguments.
#ifndef OCL_LAUNCH_H
#define OCL_LAUNCH_H

#include "kernels/runtime/array.h"
#include "kernels/runtime/group_limit.h"

typedef struct {
  size_t bytes;
  const void *elsewhere; // for an argument that does not fit `value`
  union {
    cl_mem mem;
    cl_uint integer;
    cl_long wide;
    cl_double doubles[2];
    cl_float floats[2];
  } value;
} ocl_arg;

// Makes a `global` pointer argument from a buffer. An empty buffer gives a null pointer.
ocl_arg ocl_mem(ocl_buffer buffer);

// Makes a `uint` or `index_t` argument. The number must fit in 32 bits.
ocl_arg ocl_int(size_t integer);

// Makes a `scalar` argument, in the device's precision.
ocl_arg ocl_value(ocl_scalar scalar);

// Makes a `scalar` argument from a real number.
static inline ocl_arg ocl_real(double value) {
  return ocl_value((ocl_scalar){value, 0});
}

// Makes a `long` argument.
ocl_arg ocl_long(cl_long integer);

// Makes an argument of any type, such as a struct. `data` is borrowed until the launch.
ocl_arg ocl_bytes(const void *data, size_t bytes);

// The two arguments that a kernel declares with VECTOR().
#define OCL_SPAN(span) ocl_mem((span).buffer), ocl_int((span).offset)

// The size of a launch, as one of these two numbers. They differ in what they mean for a kernel
// that is narrowed; see group_limit.h.
typedef struct {
  size_t work_items; // at least, as they are rounded up to whole groups
  size_t groups;
} ocl_extent;

// Queues a kernel, and builds it on first use. With an extent of zero it does nothing. It waits
// only if the settings are `synchronous`.
ocl_status ocl_launch(const ocl_kernel *kernel, ocl_extent extent, const ocl_arg *args,
                      size_t count);

// Queues at least one group of a kernel that is already built. `name` appears in the message if the
// launch fails.
ocl_status ocl_launch_built(const ocl_built_kernel *kernel, const char *name, size_t groups,
                            const ocl_arg *args, size_t count);

// Makes an array and its length from a list of arguments, each an ocl_arg.
#define OCL_ARGS(...)                                                                              \
  (const ocl_arg[]){__VA_ARGS__}, sizeof((const ocl_arg[]){__VA_ARGS__}) / sizeof(ocl_arg)

// These call ocl_launch() for that many work-items or groups, with the remaining arguments as the
// kernel's.
#define OCL_LAUNCH(kernel, count, ...)                                                             \
  ocl_launch(&(kernel), (ocl_extent){.work_items = (count)}, OCL_ARGS(__VA_ARGS__))
#define OCL_LAUNCH_GROUPS(kernel, count, ...)                                                      \
  ocl_launch(&(kernel), (ocl_extent){.groups = (count)}, OCL_ARGS(__VA_ARGS__))

#endif
