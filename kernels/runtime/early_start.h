// Starting a GPU's driver and creating a context take about half a second. A thread can spend them
// while the program does something else. It is the only one to call OpenCL until it has been
// awaited.
#ifndef OCL_EARLY_START_H
#define OCL_EARLY_START_H

#include "kernels/runtime/device.h"

// Starts that thread, once. It chooses a device as ocl_choose_device() does, and creates a context
// unless a lower rank of the node takes the same device. A failure is left for the real start to
// meet.
void ocl_start_early(const char *request, bool needs_fp64, int local_rank);

// Waits for the thread, if there is one. It must come before any other use of this layer.
void ocl_await_early_start(void);

// Hands over the thread's context if it is for that device, and otherwise releases it and returns
// NULL. `device` may be NULL.
cl_context ocl_take_early_context(const ocl_device *device);

// Creates a context for one device.
ocl_status ocl_create_context(const ocl_device *device, cl_context *context);

#endif
