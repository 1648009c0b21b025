// Where the groups of a reduction leave their partial results for the host.
#ifndef OCL_MAILBOX_H
#define OCL_MAILBOX_H

#include "kernels/runtime/pool.h"

enum { OCL_MAX_RESULTS_PER_GROUP = 32 };

// Allocates the slots, which their first use does too.
ocl_status ocl_mailbox_open(void);

// Readies `count` slots, each of which the next kernel must write once through never_all_ones().
ocl_status ocl_mailbox_expect(size_t count, ocl_buffer *slots);

// Waits for them. The scalars stay valid until the next ocl_mailbox_expect().
ocl_status ocl_mailbox_wait(const void **scalars);

void ocl_mailbox_close(void);

#endif
