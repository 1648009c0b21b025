// The record, for -opencl_view, of operations that pulled vectors away from the device.
#ifndef PETSCOPENCL_HOST_WORK_H
#define PETSCOPENCL_HOST_WORK_H

#include <stddef.h>

typedef enum {
  HOST_NO_KERNEL,    // the operation took a vector's host array
  HOST_STOCK_VECTOR, // a kernel's operand is not an OpenCL vector
  HOST_OPEN_ARRAY,   // a kernel's operand has a placed array, or one that is not yet restored
  HOST_REASONS
} HostReason;

typedef struct {
  char operation[64];
  HostReason reason;
  size_t count, bytes;
} HostWork;

// Finds the operation on the call stack, so it also names those that we have never heard of.
void HostWorkNote(HostReason reason, size_t bytes);

// Most bytes first.
const HostWork *HostWorkList(size_t *count);
void HostWorkClear(void);

#endif
