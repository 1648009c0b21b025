// Fingerprints of host memory, which tell whether it has changed. They run at the speed of memory,
// and are not meant to withstand an adversary.
#ifndef OCL_FINGERPRINT_H
#define OCL_FINGERPRINT_H

#include <stddef.h>
#include <stdint.h>

// Returns a fingerprint of every byte, or 0 for NULL.
uint64_t ocl_fingerprint(const void *data, size_t bytes);

// Returns a fingerprint of about `places` runs of 64 bytes, the first and the last among them. The
// places depend on the length alone, and follow no regular stride that a matrix's structure could
// share.
uint64_t ocl_sampled_fingerprint(const void *data, size_t bytes, size_t places);

#endif
