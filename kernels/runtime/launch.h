// A launch is one statement: the kernel, its size, its arguments.
#ifndef OCL_LAUNCH_H
#define OCL_LAUNCH_H

#include "kernels/runtime/array.h"
#include "kernels/runtime/program.h"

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

// Queues a kernel for at least `work_items`, rounded up to whole groups, and builds it on first
// use. With no work-items it does nothing. It waits only if the settings are `synchronous`.
ocl_status ocl_launch(const ocl_kernel *kernel, size_t work_items, const ocl_arg *args,
                      size_t count);

// Queues a kernel that is already built, in groups of `group`. There must be at least one
// work-item. `name` appears in the message if the launch fails.
ocl_status ocl_launch_handle(cl_kernel handle, const char *name, size_t group, size_t work_items,
                             const ocl_arg *args, size_t count);

// Calls ocl_launch() with the remaining arguments, each an ocl_arg, as the kernel's.
#define OCL_LAUNCH(kernel, work_items, ...)                                                        \
  ocl_launch(&(kernel), work_items, (const ocl_arg[]){__VA_ARGS__},                                \
             sizeof((const ocl_arg[]){__VA_ARGS__}) / sizeof(ocl_arg))

#endif
