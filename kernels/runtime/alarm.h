// A kernel whose wait for another work-group expires raises the alarm, and goes on with a NaN.
// Every wait of the host then fails in ocl_check_after_wait(), before it hands on any value.
#ifndef OCL_ALARM_H
#define OCL_ALARM_H

#include "kernels/runtime/launch.h"

// Gives the buffer in which a kernel raises the alarm, and creates it on first use. The runtime
// owns it, so the caller must not release it.
ocl_status ocl_alarm_get(ocl_buffer *alarm);

// The arguments that a kernel declares with WAITING. A kernel that is given an empty buffer for the
// alarm must have no need to wait.
#define OCL_WAITING(alarm) ocl_int(ocl.can.patience), ocl_mem(alarm)

// Like ocl_alarm_get(), for a driver on which a kernel must not write to a mapped buffer. This
// buffer is in device memory, so ocl_alarm_fetch() must follow each launch that is given it.
ocl_status ocl_alarm_get_on_device(ocl_buffer *alarm);

// Queues a copy of that buffer to the host, which arrives before any later wait ends.
ocl_status ocl_alarm_fetch(void);

// Frees the alarm's buffers. ocl_close() calls it.
void ocl_alarm_close(void);

#endif
