// A stable radix sort, least significant digit first. It queues all its passes and waits for none.
#ifndef OCL_SORT_H
#define OCL_SORT_H

#include "kernels/runtime/pool.h"

// Floating-point keys sort as by <, so the two zeros are equal. NaNs come last.
typedef enum { OCL_KEY_UNSIGNED, OCL_KEY_SIGNED, OCL_KEY_FLOATING } ocl_key_kind;

typedef struct {
  size_t count;
  ocl_buffer keys, values;
  ocl_key_kind kind;
  size_t key_bytes;   // 4 or 8
  size_t value_bytes; // 0, 4 or 8
  // The bits that count, of the unsigned integer that sorts as the key does.
  int begin_bit, end_bit;
  bool numbers_values; // the values start as 0, 1, 2 and so on, whatever the buffer holds
} ocl_sort_job;

// Sorts the job's keys, and its values with them, in place. It borrows scratch of the same size
// from the pool.
ocl_status ocl_sort(const ocl_sort_job *job);

// Sorts unsigned keys that fit in `bits` bits, in place. It acquires `order` for the 32-bit place
// that each sorted key came from.
ocl_status ocl_sort_for_order(ocl_buffer keys, size_t key_bytes, size_t count, int bits,
                              ocl_buffer *order);

#endif
