// Copies between ordinary host memory and the device. On return the host memory is free to use.
#ifndef OCL_TRANSFER_H
#define OCL_TRANSFER_H

#include "kernels/runtime/pool.h"

ocl_status ocl_upload(ocl_cargo cargo, ocl_buffer to, size_t offset, const void *from,
                      size_t bytes);
ocl_status ocl_download(ocl_cargo cargo, void *to, ocl_buffer from, size_t offset, size_t bytes);

// Acquires `to` first.
ocl_status ocl_upload_new(ocl_cargo cargo, ocl_buffer *to, const void *from, size_t bytes);

// Acquires `to` and fills it with 32-bit copies of host indices of 4 or 8 bytes, which must fit.
ocl_status ocl_upload_indices(ocl_cargo cargo, ocl_buffer *to, const void *from, size_t index_bytes,
                              size_t count);
ocl_status ocl_download_indices(ocl_cargo cargo, void *to, size_t index_bytes, ocl_buffer from,
                                size_t count);

// Waits for one 32-bit number.
ocl_status ocl_read_index(ocl_buffer indices, size_t place, size_t *index);

void ocl_transfers_close(void);

#endif
