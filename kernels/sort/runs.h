// Reduction by key: finding the runs of equal keys in a sorted list, and adding each run's values.
#ifndef OCL_RUNS_H
#define OCL_RUNS_H

#include "kernels/runtime/array.h"

// Sorted unsigned keys of 4 or 8 bytes. If there is a list `chosen`, only those at its places.
typedef struct {
  ocl_buffer keys, chosen;
  size_t key_bytes, count;
} ocl_sorted_keys;

// Acquires `starts` for the place of the first key of each run, and then the count of keys.
ocl_status ocl_find_runs(ocl_sorted_keys sorted, ocl_buffer *starts, size_t *runs);

// The same with a run, perhaps empty, for each number below `runs`. A key's number is key >> shift.
ocl_status ocl_find_numbered_runs(ocl_sorted_keys sorted, int shift, size_t runs,
                                  ocl_buffer *starts);

// Values in their unsorted order, in two parts.
typedef struct {
  ocl_buffer leading, trailing;
  size_t leading_count;
} ocl_terms;

typedef struct {
  ocl_buffer starts; // absent if every run has one key
  ocl_buffer order;  // the place that each sorted key came from
} ocl_runs;

void ocl_runs_release(ocl_runs *runs);

// Adds the values of each of `count` runs one by one, and stores the sum or adds it to the old one.
ocl_status ocl_sum_runs(ocl_runs runs, size_t first, size_t count, ocl_terms terms, bool adds,
                        ocl_span sums);

#endif
