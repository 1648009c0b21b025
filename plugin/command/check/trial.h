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

// Runs a check once, with the types that `is_ours` asks for. Collective on the trial's
// communicator.
typedef PetscErrorCode CheckFunction(Trial *trial);

// Runs a check with stock types, and then with ours. After an error, the objects of the run are not
// destroyed, as other ranks may not follow. Collective on the trial's communicator.
PetscErrorCode TrialRun(Trial *trial, CheckFunction *check);

// Notes a fault, with the arguments of printf(), if the condition does not hold in our run. The
// check goes on, so that no rank is left waiting. Not collective.
void TrialExpect(Trial *trial, bool holds, const char format[], ...)
    __attribute__((format(printf, 3, 4)));

// A PetscCall() that, in our run, must launch a kernel and must not take a vector to the host.
#define ON_DEVICE(trial, call)                                                                     \
  do {                                                                                             \
    PetscCall(TrialBeginCall(trial, #call));                                                       \
    PetscCall(call);                                                                               \
    PetscCall(TrialEndCall(trial));                                                                \
  } while (0)

// Notes the device's counters before a call, whose text must be a static string. ON_DEVICE() uses
// it. Not collective.
PetscErrorCode TrialBeginCall(Trial *trial, const char call[]);

// Waits for the device, and notes a fault if the call did not run there. ON_DEVICE() uses it. Not
// collective.
PetscErrorCode TrialEndCall(Trial *trial);

// Copies a result in the stock run, and compares with that copy in our run. Each value may differ
// by rounding, relative to the largest. Not collective.
PetscErrorCode TrialKeepScalars(Trial *trial, PetscInt count, const PetscScalar values[]);

// Keeps a result as TrialKeepScalars() does, but the values must be equal. Not collective.
PetscErrorCode TrialKeepIntegers(Trial *trial, PetscInt count, const uint32_t values[]);

// Keeps this rank's entries of a vector as a result. In our run, its latest values must be on the
// device. Not collective.
PetscErrorCode TrialKeepVec(Trial *trial, Vec v);

// Keeps the pattern and the values of this rank's rows as results. Not collective.
PetscErrorCode TrialKeepMat(Trial *trial, Mat A);

// Takes over a PETSc object, which the trial destroys at the end of the run. Not collective.
PetscErrorCode TrialOwn(Trial *trial, void *object);

// Creates `count` random vectors with `length` entries on each rank, which the trial owns. They are
// the same in both runs, and ours start on the device. Collective.
PetscErrorCode TrialCreateVecs(Trial *trial, PetscInt length, int count, Vec vecs[]);

// Creates vectors as TrialCreateVecs() does, of the size that a square matrix takes. Collective.
PetscErrorCode TrialCreateVecsFor(Trial *trial, Mat A, int count, Vec vecs[]);

// Creates a square, unsymmetric matrix of a class, with about `rows` rows on each rank. The trial
// owns it, and it is the same in both runs. Collective.
PetscErrorCode TrialCreateMat(Trial *trial, MatrixClass which, PetscInt rows, Mat *A);

// Creates a matrix as TrialCreateMat() does, but a symmetric one unless its class is GRAPH.
// Collective.
PetscErrorCode TrialCreateSymmetricMat(Trial *trial, MatrixClass which, PetscInt rows, Mat *A);

// Creates a square matrix with `rows` rows on each rank and no entries yet, which the trial owns.
// Collective.
PetscErrorCode TrialCreateEmptyMat(Trial *trial, bool is_dense, PetscInt rows, Mat *A);

// Returns the run's next random scalar. Its real and imaginary parts are in [-1/4, 3/4), so that a
// long sum does not cancel.
PetscScalar TrialRandomScalar(Trial *trial);

// Returns the run's next random index, which is below `end`.
PetscInt TrialRandomIndex(Trial *trial, PetscInt end);

#endif
