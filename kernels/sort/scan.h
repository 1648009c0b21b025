// Prefix sums, and stream compaction by way of them.
#ifndef OCL_SCAN_H
#define OCL_SCAN_H

#include "kernels/runtime/pool.h"

// Replaces `count` unsigned 32-bit counts by their exclusive prefix sums, and writes the total
// after them, so the buffer must have room for count + 1. Sums saturate at 2^32 - 1. It does not
// wait.
ocl_status ocl_scan(ocl_buffer counts, size_t count);

// Scans as ocl_scan() does, and waits for the total.
ocl_status ocl_scan_for_total(ocl_buffer counts, size_t count, size_t *total);

// Lists the places of the marks that are 1, in order, and then `count`. The marks are 0 or 1, with
// room for one more, and are overwritten. Acquires `list`, and waits for the number `kept`.
ocl_status ocl_compact(ocl_buffer marks, size_t count, ocl_buffer *list, size_t *kept);

#endif
