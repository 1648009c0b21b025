// The command reports an error as one message, where PETSc would print a traceback from each rank.
#ifndef PETSCOPENCL_TOOL_FAILURE_H
#define PETSCOPENCL_TOOL_FAILURE_H

#include "plugin/petsc/compat.h"

// Both are collective. The second prints the first rank's error, if any rank had one, and then
// gives every rank the worst status and returns true. It ends the job if other ranks are left
// waiting for a rank that failed.
PetscErrorCode FailureCatch(void);
bool FailureSettle(int *status);

// Collective. Ends the job, with this status, if others are left waiting for a rank that failed.
void FailureMeet(int status);

// Hands over this rank's error, which then no longer counts.
void FailureTake(char text[], size_t size);

// Adds a line to this rank's error.
void FailureAdvise(const char advice[]);

// Fails on every rank if the work that the first did alone has failed.
PetscErrorCode FailureShare(MPI_Comm ranks, PetscErrorCode outcome);

#endif
