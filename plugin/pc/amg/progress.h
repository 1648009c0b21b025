// What amgopencl learns from the solves that it has served.
#ifndef PETSCOPENCL_AMG_PROGRESS_H
#define PETSCOPENCL_AMG_PROGRESS_H

#include "plugin/pc/amg/hierarchy.h"

// All zeros is that of new aggregates.
typedef struct {
  bool has_new_values;       // since the aggregates were made
  bool has_slowed;           // so much that they should be made again
  PetscInt fresh_iterations; // the most that a solve took before that
} Progress;

// Notes the iterations of a solve that has ended.
void ProgressNoteSolve(Progress *self, PetscInt iterations);

// If the solve has failed, warns once with the likeliest cause, and what to try.
PetscErrorCode ExplainFailure(PC pc, KSP ksp, const Hierarchy *hierarchy, bool is_hermitian);

#endif
