// A kernel whose wait for another group expires raises the alarm, and goes on with a NaN. Every
// wait of the host then fails, before it hands on any value.
#ifndef OCL_ALARM_H
#define OCL_ALARM_H

#include "kernels/runtime/launch.h"

ocl_status ocl_alarm_get(ocl_buffer *alarm);

// The arguments that a kernel declares with WAITING. With no alarm it must have no need to wait.
#define OCL_WAITING(alarm) ocl_int(ocl.can.patience), ocl_mem(alarm)

void ocl_alarm_close(void);

#endif
