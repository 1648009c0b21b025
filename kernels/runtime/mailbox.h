// Where the groups of a reduction leave their partial results for the host.
#ifndef OCL_MAILBOX_H
#define OCL_MAILBOX_H

#include "kernels/runtime/pool.h"

enum { OCL_MAX_RESULTS_PER_GROUP = 32 };

// Allocates the slots, unless they exist. ocl_mailbox_expect() does that too, so this is for
// callers that must not allocate later.
ocl_status ocl_mailbox_open(void);

// Readies `count` slots, each of which the next kernel must write once through never_all_ones().
// The mailbox owns the buffer that it gives.
ocl_status ocl_mailbox_expect(size_t count, ocl_buffer *slots);

// Waits for the slots that were readied, and gives their scalars in the device's precision. They
// stay valid until the next ocl_mailbox_expect().
ocl_status ocl_mailbox_wait(const void **scalars);

// Frees the slots. ocl_close() calls it.
void ocl_mailbox_close(void);

#endif
