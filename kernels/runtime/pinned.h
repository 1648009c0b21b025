// Page-locked host memory, which the device copies to and from while the host goes on.
#ifndef OCL_PINNED_H
#define OCL_PINNED_H

#include "kernels/runtime/pool.h"

typedef struct {
  cl_mem mem;
  void *host;       // the host may touch it only after ocl_pinned_wait()
  cl_event pending; // the copy in flight, if any
  uint64_t number;  // of that transfer, among all
} ocl_pinned;

// Allocates pinned memory, which the caller must destroy.
ocl_status ocl_pinned_create(size_t bytes, ocl_pinned *pinned);

// Allocates pinned memory that a kernel can write and the host can read with no copy. Only vendor
// paths may count on that. The caller must destroy it.
ocl_status ocl_pinned_create_visible(size_t bytes, ocl_pinned *pinned);

// Page-locks memory that the caller owns, which nobody may write meanwhile. The caller must destroy
// `pinned` before it frees the memory. Where the driver cannot do that, `pinned` stays all zeros.
void ocl_pinned_wrap(void *host, size_t bytes, ocl_pinned *pinned);

// Waits for any transfer in flight, frees the memory and zeroes the struct. It accepts all zeros.
void ocl_pinned_destroy(ocl_pinned *pinned);

// Waits for this memory's previous transfer, and starts to copy its first `bytes` to the byte
// `offset` of a buffer.
ocl_status ocl_pinned_start_upload(ocl_pinned *pinned, ocl_buffer to, size_t offset, size_t bytes);

// Waits for this memory's previous transfer, and starts to fill its first `bytes` from the byte
// `offset` of a buffer.
ocl_status ocl_pinned_start_download(ocl_pinned *pinned, ocl_buffer from, size_t offset,
                                     size_t bytes);

// Waits for the transfer in flight, if there is one. The host may then use the memory.
ocl_status ocl_pinned_wait(ocl_pinned *pinned);

#endif
