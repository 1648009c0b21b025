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

PetscErrorCode WorkloadRun(MPI_Comm comm, MatType type, Workload *work);
// Solves with stock types, and with a preconditioner for each kind of twin.
PetscErrorCode WorkloadRunGathered(MPI_Comm comm, Workload *work);
// Not collective. Whether the host still has A and b as they were given.
PetscErrorCode WorkloadCheckInputs(const Workload *work, bool *are_intact);
PetscErrorCode WorkloadDestroy(Workload *work);

#endif
