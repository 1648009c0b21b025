// The record, for -opencl_view, of operations that ran on the host.
#ifndef PETSCOPENCL_HOST_WORK_H
#define PETSCOPENCL_HOST_WORK_H

#include <stddef.h>

typedef enum {
  HOST_NO_KERNEL,    // the operation took a vector's host array
  HOST_STOCK_VECTOR, // a kernel's operand is not an OpenCL vector
  HOST_MATRIX,       // stock computed with a matrix that is on the device
  HOST_OPEN_ARRAY    // a kernel's operand has a placed array, or one that is not yet restored
} HostReason;

typedef struct {
  char operation[64];
  HostReason reason;
  size_t count, bytes;
  double seconds;
} HostWork;

// The time that an operation holds a vector. It is found on the call stack, so those that we have
// never heard of are named too.
void HostWorkBegin(const void *vector, HostReason reason, size_t length);
void HostWorkBeginOnMatrix(const void *matrix, const char operation[]);
void HostWorkEnd(const void *object);

// The costliest first.
const HostWork *HostWorkList(size_t *count);
void HostWorkClear(void);

#endif
