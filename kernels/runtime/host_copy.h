// Copies between ordinary and pinned memory. The bus is several times faster than one core's
// memcpy, so a few threads share a large one. They make no OpenCL call: NVIDIA's driver can
// crash if threads share a queue.
#ifndef OCL_HOST_COPY_H
#define OCL_HOST_COPY_H

#include <sched.h>
#include <stddef.h>

typedef enum {
  OCL_COPY_PLAIN,
  OCL_COPY_NARROWING, // from 64-bit integers to 32-bit ones
  OCL_COPY_WIDENING,  // the reverse
  OCL_COPY_ZEROS      // reads nothing
} ocl_copy_kind;

// Copies or converts an array, and returns when that is done. `bytes` is a multiple of 4, and
// counts the narrower side. It needs no device, and works in a forked child too.
void ocl_host_copy(void *to, const void *from, size_t bytes, ocl_copy_kind kind);

// Copies as ocl_host_copy() does, but on the calling thread alone, for when all the cores are
// copying.
void ocl_host_copy_alone(void *to, const void *from, size_t bytes, ocl_copy_kind kind);

// Runs the helper threads on these cores from now on, whatever this process is bound to.
void ocl_host_copy_borrow_cores(const cpu_set_t *cores);

// Asks the system for huge pages, for memory that is about to be written for the first time, when
// page faults cost the most.
void ocl_host_expect_first_touch(void *memory, size_t bytes);

// Stops the helper threads. A later copy starts them again.
void ocl_host_copy_close(void);

#endif
