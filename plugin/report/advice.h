// What -opencl_view says of an operation that took the device's data to the host.
#ifndef PETSCOPENCL_REPORT_ADVICE_H
#define PETSCOPENCL_REPORT_ADVICE_H

#include "plugin/report/host_work.h"

// Gives the cause, as a static text. The remedy depends on the solver, and is for diagnosis.h to
// say.
const char *HostWorkAdvice(const HostWork *work, bool is_under_takeover);

#endif
