// Reduction by key: finding the runs of equal keys in a sorted list, and adding each run's values.
#ifndef OCL_RUNS_H
#define OCL_RUNS_H

#include "kernels/runtime/array.h"

// Sorted unsigned keys of 4 or 8 bytes. If there is a list `chosen`, only those at its places.
typedef struct {
  ocl_buffer keys, chosen;
  size_t key_bytes, count;
} ocl_sorted_keys;

// Finds the runs of equal keys, and waits for their number. It acquires `starts` for the place of
// each run's first key, followed by the count of keys.
ocl_status ocl_find_runs(ocl_sorted_keys sorted, ocl_buffer *starts, size_t *runs);

// Acquires `starts` as ocl_find_runs() does, but with a run, perhaps empty, for each number below
// `runs`. A key's number is key >> shift. It does not wait.
ocl_status ocl_find_numbered_runs(ocl_sorted_keys sorted, int shift, size_t runs,
                                  ocl_buffer *starts);

// The values to add, in their unsorted order: `leading_count` in one buffer, and the rest in
// another.
typedef struct {
  ocl_buffer leading, trailing;
  size_t leading_count;
} ocl_terms;

typedef struct {
  ocl_buffer starts; // absent if every run has one key
  ocl_buffer order;  // the place that each sorted key came from
} ocl_runs;

// Releases both buffers.
void ocl_runs_release(ocl_runs *runs);

// Adds up the values of each of the `count` runs from `first` on, one by one in their order. It
// stores each sum in `sums`, or adds it to the old one if `adds` is set.
ocl_status ocl_sum_runs(ocl_runs runs, size_t first, size_t count, ocl_terms terms, bool adds,
                        ocl_span sums);

#endif
