// The command reports an error as one message, where PETSc would print a traceback from each rank.
#ifndef PETSCOPENCL_TOOL_FAILURE_H
#define PETSCOPENCL_TOOL_FAILURE_H

#include "plugin/petsc/compat.h"

// Installs an error handler that keeps this rank's error and prints nothing. Collective on
// PETSC_COMM_WORLD.
PetscErrorCode FailureCatch(void);

// Ends what FailureCatch() began, and gives every rank the worst status. If any rank had an error,
// it prints that of the lowest such rank, finalizes MPI and returns true. It aborts the job if
// other ranks are left waiting for a rank that failed. Collective on PETSC_COMM_WORLD.
bool FailureSettle(int *status);

// Waits for all ranks, and returns whether they came. A rank that has failed waits only a few
// seconds; if they have not come by then, it must end the job. Collective on PETSC_COMM_WORLD.
bool FailureMeet(void);

// Copies this rank's error into `text` and forgets it, so that it no longer counts. Not collective.
void FailureTake(char text[], size_t size);

// Returns whether this rank's error is a lack of host memory. Not collective.
bool FailureIsOutOfMemory(void);

// Adds a line to this rank's error. Not collective.
void FailureAdvise(const char advice[]);

// Fails on every rank if the first rank's `outcome`, of work that it did alone, is a failure.
// Collective on `ranks`.
PetscErrorCode FailureShare(MPI_Comm ranks, PetscErrorCode outcome);

#endif
