// A check is one function that runs twice: with stock types, and then with ours. It keeps its
// results in the trial, which compares those of the second run with those of the first.
#ifndef PETSCOPENCL_CHECK_TRIAL_H
#define PETSCOPENCL_CHECK_TRIAL_H

#include "plugin/command/problems/matrices.h"

#include <stdbool.h>

enum { MAX_TRIAL_OBJECTS = 32, MAX_TRIAL_RESULTS = 32, FAULT_SIZE = 2048 };

typedef struct {
  MPI_Comm comm;
  bool is_ours; // false in the run with stock types
  bool has_erred;
  char fault[FAULT_SIZE]; // the first on this rank; empty if there is none

  int object_count, result_count;
  PetscObject objects[MAX_TRIAL_OBJECTS];
  struct {
    PetscInt count;
    PetscScalar *values;
  } expected[MAX_TRIAL_RESULTS];
  uint64_t seed, launches, downloads;
  const char *call; // the latest on the device
} Trial;

typedef PetscErrorCode CheckFunction(Trial *trial);

// Both runs. After an error, the objects are left as they are.
PetscErrorCode TrialRun(Trial *trial, CheckFunction *check);

// Notes a fault if this does not hold in our run. The check goes on, so no rank is left waiting.
void TrialExpect(Trial *trial, bool holds, const char format[], ...)
    __attribute__((format(printf, 3, 4)));

// A PetscCall() that must launch a kernel, and must not take a vector to the host.
#define ON_DEVICE(trial, call)                                                                     \
  do {                                                                                             \
    PetscCall(TrialBeginCall(trial, #call));                                                       \
    PetscCall(call);                                                                               \
    PetscCall(TrialEndCall(trial));                                                                \
  } while (0)
PetscErrorCode TrialBeginCall(Trial *trial, const char call[]);
PetscErrorCode TrialEndCall(Trial *trial);

// Results. Integers must be equal, and the others close beside the largest of one call.
PetscErrorCode TrialKeepScalars(Trial *trial, PetscInt count, const PetscScalar values[]);
PetscErrorCode TrialKeepIntegers(Trial *trial, PetscInt count, const uint32_t values[]);
PetscErrorCode TrialKeepVec(Trial *trial, Vec v); // whose latest values must be on the device
PetscErrorCode TrialKeepMat(Trial *trial, Mat A);

// Destroys the object at the end of the run.
PetscErrorCode TrialOwn(Trial *trial, void *object);

// Operands, which the trial owns. They are the same in both runs, and sizes are for each rank.
// The vectors are random, and ours start on the device.
PetscErrorCode TrialCreateVecs(Trial *trial, PetscInt length, int count, Vec vecs[]);
PetscErrorCode TrialCreateVecsFor(Trial *trial, Mat A, int count, Vec vecs[]);
// Square, and of about so many rows. Only the second is symmetric, unless it is a GRAPH.
PetscErrorCode TrialCreateMat(Trial *trial, MatrixClass which, PetscInt rows, Mat *A);
PetscErrorCode TrialCreateSymmetricMat(Trial *trial, MatrixClass which, PetscInt rows, Mat *A);
// With no entries yet.
PetscErrorCode TrialCreateEmptyMat(Trial *trial, bool is_dense, PetscInt rows, Mat *A);
// Each part is in [-1/4, 3/4), so that a long sum does not cancel.
PetscScalar TrialRandomScalar(Trial *trial);
PetscInt TrialRandomIndex(Trial *trial, PetscInt end);

#endif
