// Opening and closing the one device of this process. Closing tears down every other part of the
// runtime, so this module lies above them all; what they share is in queue.h.
#ifndef OCL_RUNTIME_H
#define OCL_RUNTIME_H

#include "kernels/runtime/queue.h"

// Creates a context and an in-order queue on the device, and fills in `ocl`. Both arguments are
// copied. No device may be open yet.
ocl_status ocl_open(const ocl_device *device, const ocl_settings *settings);

// Does the first half of that, for the thread of early_start.h: programs can then be built in the
// background, but there is no queue, and the device does not count as open. ocl_open() on the same
// device keeps the context, its programs and these settings, except for the number of builders. On
// another device it starts anew.
ocl_status ocl_open_context(const ocl_device *device, const ocl_settings *settings);

// Waits for the queue, drops the operations that are still deferred, and releases the programs, the
// idle buffers, the queue and the context. Buffers that others still own may be released later. It
// reports a failure that clean-up code has left, and does nothing if there is no context.
ocl_status ocl_close(void);

#endif
