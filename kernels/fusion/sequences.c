#include "kernels/fusion/sequences.h"

#include "kernels/fusion/generator.h"
#include "kernels/runtime/group_limit.h"
#include "kernels/runtime/hash.h"

#include <string.h>
#include <time.h>

enum { SIGHTINGS_BEFORE_BUILD = 10, MAX_FUSED_KERNELS = 128 };

// What a step saves at least by joining another, on a fast GPU: a launch, and a pass over a vector.
static const double launch_seconds = 4e-6, bytes_per_second = 3e12;

static int least_useful(const ocl_sequences *sequences) {
  int least = 0;
  for (int i = 1; i < sequences->count; i++) {
    const ocl_sequence *a = &sequences->list[i], *b = &sequences->list[least];
    if (!a->kernel != !b->kernel ? !a->kernel : a->sightings < b->sightings) least = i;
  }
  return least;
}

ocl_sequence *ocl_sequence_find(ocl_sequences *sequences, const ocl_signature *signature) {
  const uint64_t hash =
      ocl_hash(signature->count, signature->steps, signature->count * sizeof *signature->steps);
  for (int i = 0; i < sequences->count; i++)
    if (sequences->hashes[i] == hash &&
        !memcmp(&sequences->list[i].signature, signature, sizeof *signature))
      return &sequences->list[i];
  const int place = sequences->count < OCL_SEQUENCES ? sequences->count++ : least_useful(sequences);
  sequences->hashes[place] = hash;
  sequences->list[place] =
      (ocl_sequence){.signature = *signature, .group = (size_t)ocl.can.tile_group};
  return &sequences->list[place];
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool deserves_a_kernel(const ocl_sequences *sequences, const ocl_sequence *sequence) {
  return sequence->sightings >= SIGHTINGS_BEFORE_BUILD &&
         sequences->fused_count < MAX_FUSED_KERNELS;
}

// Past its allowance, building must be covered by what fusion has saved or would have.
static bool pays_to_wait(const ocl_sequences *sequences) {
  return sequences->seconds_building < ocl.settings.build_allowance + sequences->seconds_at_stake;
}

// The steps can still run one by one, so a compiler that balks at them together stops nothing.
static ocl_status build_while_waiting(ocl_sequences *sequences, const ocl_plan *plan,
                                      ocl_sequence *sequence) {
  const double start = now();
  const ocl_status status = ocl_build_plan(plan, &sequence->kernel);
  sequences->seconds_building += now() - start;
  sequences->fused_count++;
  sequence->is_unbuildable = status == OCL_ERROR_BUILD;
  return sequence->is_unbuildable ? OCL_OK : status;
}

static ocl_status request(const ocl_plan *plan, ocl_sequence *sequence) {
  sequence->is_requested = true;
  return ocl_prepare_plan(plan, sequence->group, OCL_FOR_LATER_RUNS_TOO, &sequence->key);
}

// Only the finished kernel shows whether it must be narrowed. The background then builds it again.
static ocl_status take_or_narrow(const ocl_plan *plan, ocl_sequence *sequence) {
  const ocl_built_kernel *built;
  OCL_TRY(ocl_build_prepared_plan(plan, sequence->group, &built));
  sequence->group = ocl_group_allowed_for(built);
  if (sequence->group < built->group) return request(plan, sequence);
  sequence->kernel = built;
  return OCL_OK;
}

// A kernel that an earlier run has left in the cache is asked for at first sight.
static ocl_status build_in_background(ocl_sequences *sequences, const ocl_plan *plan,
                                      ocl_sequence *sequence) {
  if (!sequence->key)
    OCL_TRY(ocl_prepare_plan(plan, sequence->group, OCL_IF_CACHED, &sequence->key));
  if (ocl_background_is_ready(sequence->key)) return take_or_narrow(plan, sequence);
  if (sequence->is_requested || !deserves_a_kernel(sequences, sequence)) return OCL_OK;
  sequences->fused_count++;
  return request(plan, sequence);
}

static ocl_status consider(ocl_sequences *sequences, const ocl_plan *plan, ocl_sequence *sequence) {
  if (plan->signature.count == 1 || ocl.settings.fusion == OCL_FUSION_ALWAYS)
    return ocl_build_plan(plan, &sequence->kernel);
  if (sequence->is_unbuildable) return OCL_OK;
  if (ocl.settings.builders) return build_in_background(sequences, plan, sequence);
  if (deserves_a_kernel(sequences, sequence) && pays_to_wait(sequences))
    return build_while_waiting(sequences, plan, sequence);
  return OCL_OK;
}

ocl_status ocl_sequence_kernel(ocl_sequences *sequences, const ocl_plan *plan,
                               const ocl_built_kernel **kernel) {
  ocl_sequence *sequence = ocl_sequence_find(sequences, &plan->signature);
  const uint32_t joined = plan->signature.count - 1;
  const double bytes = (double)(plan->steps[0].length * ocl.scalar_bytes);
  sequence->sightings++;
  sequences->seconds_at_stake += joined * (launch_seconds + bytes / bytes_per_second);
  if (!sequence->kernel) OCL_TRY(consider(sequences, plan, sequence));
  *kernel = sequence->kernel;
  return OCL_OK;
}
