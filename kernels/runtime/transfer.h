// Copies between ordinary host memory and the device. On return, the caller may use or free the
// host memory. `cargo` names the counter that a transfer is added to. Offsets are in bytes, and
// every size is a multiple of 4 bytes.
#ifndef OCL_TRANSFER_H
#define OCL_TRANSFER_H

#include "kernels/runtime/pool.h"

// Copies `bytes` from the host into a buffer at `offset`.
ocl_status ocl_upload(ocl_cargo cargo, ocl_buffer to, size_t offset, const void *from,
                      size_t bytes);

// Copies `bytes` from a buffer at `offset` to the host. It waits for all that was queued before.
ocl_status ocl_download(ocl_cargo cargo, void *to, ocl_buffer from, size_t offset, size_t bytes);

// Copies `bytes` between page-locked memory and a buffer at `offset`, in one piece.
ocl_status ocl_transfer_pinned(ocl_cargo cargo, bool is_upload, void *host, ocl_buffer buffer,
                               size_t offset, size_t bytes);

// Acquires `to`, and copies `bytes` from the host into it.
ocl_status ocl_upload_new(ocl_cargo cargo, ocl_buffer *to, const void *from, size_t bytes);

// Acquires `to`, and fills it with 32-bit copies of `count` host indices of 4 or 8 bytes each,
// whose values must fit.
ocl_status ocl_upload_indices(ocl_cargo cargo, ocl_buffer *to, const void *from, size_t index_bytes,
                              size_t count);

// Copies `count` 32-bit indices to a host array whose indices have 4 or 8 bytes each, and waits.
ocl_status ocl_download_indices(ocl_cargo cargo, void *to, size_t index_bytes, ocl_buffer from,
                                size_t count);

// Waits for the device, and gives the unsigned 32-bit number `indices[place]`.
ocl_status ocl_read_index(ocl_buffer indices, size_t place, size_t *index);

// Frees the pinned stages and stops the threads that fill them. ocl_close() calls it.
void ocl_transfers_close(void);

#endif
