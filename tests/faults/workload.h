// A small run that assembles, multiplies, factors, builds a hierarchy and solves.
#ifndef TESTS_FAULTS_WORKLOAD_H
#define TESTS_FAULTS_WORKLOAD_H

#include <petscksp.h>

#include <stdbool.h>

enum { WORKLOAD_RESULTS = 4 };

// All zeros is one that has not begun.
typedef struct {
  Mat A, square;
  Vec x, b, on_host;
  KSP ksp;
  bool has_inputs; // A and b have their values
  PetscReal results[WORKLOAD_RESULTS];
} Workload;

// Runs it with a matrix of this type, and fills in the results. The caller must destroy the
// workload, after a failure too. Collective on `comm`.
PetscErrorCode WorkloadRun(MPI_Comm comm, MatType type, Workload *work);

// Runs only solves instead, with stock types and with a preconditioner for each kind of twin.
// Collective on `comm`.
PetscErrorCode WorkloadRunGathered(MPI_Comm comm, Workload *work);

// Tells whether the host still has A and b as they were given. Not collective.
PetscErrorCode WorkloadCheckInputs(const Workload *work, bool *are_intact);

// Destroys the objects that a run has created. Collective.
PetscErrorCode WorkloadDestroy(Workload *work);

#endif
