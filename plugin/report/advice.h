// What -opencl_view advises for work that touched the host.
#ifndef PETSCOPENCL_ADVICE_H
#define PETSCOPENCL_ADVICE_H

#include "plugin/report/host_work.h"

// Why the work touched the host, and what would move it.
const char *HostWorkAdvice(const HostWork *work, bool is_under_takeover);

#endif
