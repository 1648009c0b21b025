// Copies between ordinary and pinned memory. The bus is several times faster than one core's
// memcpy, so a few threads share a large one. They make no OpenCL call: NVIDIA's driver was seen to
// crash after threads had shared a queue.
#ifndef OCL_HOST_COPY_H
#define OCL_HOST_COPY_H

#include <stdbool.h>
#include <stddef.h>

// Writes `bytes`, a multiple of 4. If it narrows, it reads 64-bit integers and writes 32-bit ones.
void ocl_host_copy(void *to, const void *from, size_t bytes, bool narrows);

// Stops the threads.
void ocl_host_copy_close(void);

#endif
