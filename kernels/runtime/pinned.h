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

ocl_status ocl_pinned_create(size_t bytes, ocl_pinned *pinned);
// For what a kernel writes and the host reads with no copy. Only vendor paths may count on that.
ocl_status ocl_pinned_create_visible(size_t bytes, ocl_pinned *pinned);
void ocl_pinned_destroy(ocl_pinned *pinned);

ocl_status ocl_pinned_start_upload(ocl_pinned *pinned, ocl_buffer to, size_t offset, size_t bytes);
ocl_status ocl_pinned_start_download(ocl_pinned *pinned, ocl_buffer from, size_t offset,
                                     size_t bytes);
ocl_status ocl_pinned_wait(ocl_pinned *pinned);

#endif
