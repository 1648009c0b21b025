// The sequences of steps that have been seen, and which of them are worth a kernel. Fusion changes
// no bit, so this choice, unlike any other, may depend on a clock.
#ifndef OCL_SEQUENCES_H
#define OCL_SEQUENCES_H

#include "kernels/fusion/plan.h"
#include "kernels/runtime/program.h"

enum { OCL_SEQUENCES = 256, OCL_MAX_FOLLOWERS = 3 };

// The reductions that came straight after a sequence.
typedef struct {
  int count;
  ocl_step steps[OCL_MAX_FOLLOWERS];
  uint64_t buffers_freed; // their buffers exist for as long as that counter has this value
} ocl_followers;

typedef struct {
  ocl_signature signature;
  uint64_t sightings;
  const ocl_built_kernel *kernel; // NULL until it is built
  size_t group;                   // for which the background builds it
  uint64_t key;                   // of its program, or 0 until the background has been asked for it
  bool is_requested;              // the background has been asked to compile it
  bool is_unbuildable;
  ocl_followers followers; // the last time
  bool followers_repeat;   // the time before too
} ocl_sequence;

// All zeros is empty.
typedef struct {
  int count, fused_count;
  double seconds_building, seconds_at_stake;
  uint64_t hashes[OCL_SEQUENCES];
  ocl_sequence list[OCL_SEQUENCES];
} ocl_sequences;

// Returns the entry for a signature, and adds it if it is new. That may replace an entry that was
// seldom seen, so the pointer is good only until the next call.
ocl_sequence *ocl_sequence_find(ocl_sequences *sequences, const ocl_signature *signature);

// Counts a sighting of the plan's sequence, and gives its kernel. It gives NULL for several steps
// that should still run one by one, as their kernel is not worth building or is not yet ready.
ocl_status ocl_sequence_kernel(ocl_sequences *sequences, const ocl_plan *plan,
                               const ocl_built_kernel **kernel);

#endif
