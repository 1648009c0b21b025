// The record, for -opencl_view, of operations that ran on the host.
#ifndef PETSCOPENCL_REPORT_HOST_WORK_H
#define PETSCOPENCL_REPORT_HOST_WORK_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
  HOST_NO_KERNEL,    // the operation took a vector's host array
  HOST_STOCK_VECTOR, // a kernel's operand is not an OpenCL vector
  HOST_MATRIX,       // stock computed with a matrix that is on the device
  HOST_OPEN_ARRAY,   // a kernel's operand has a placed array, or one that is not yet restored
  HOST_OPEN_MATRIX   // a matrix was uploaded again, because the program can see its values
} HostReason;

typedef struct {
  char operation[64];
  HostReason reason;
  size_t count, bytes;
  double seconds; // without the waits for the device
} HostWork;

// Starts or stops the record, which costs a look at the call stack for each entry.
void HostWorkRecord(bool records);

// Starts the clock of the operation that holds `length` scalars of an object. The operation is
// found on the call stack, so those that we have never heard of are named too.
void HostWorkBegin(const void *object, HostReason reason, size_t length);

// Starts the clock of an operation that stock carries out on a matrix.
void HostWorkBeginOnMatrix(const void *matrix, const char operation[]);

// Stops the clock, if it runs for this object.
void HostWorkEnd(const void *object);

// The record, with the costliest operation first. It stays this file's.
const HostWork *HostWorkList(size_t *count);

// Empties the record.
void HostWorkClear(void);

#endif
