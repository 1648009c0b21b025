// The command reports an error as one message, where PETSc would print a traceback from each rank.
#ifndef PETSCOPENCL_TOOL_FAILURE_H
#define PETSCOPENCL_TOOL_FAILURE_H

#include "plugin/compat.h"

// Both are collective. The second prints the first rank's error, if any rank had one, and then
// returns nonzero. It ends the job if other ranks are left waiting for a rank that failed.
PetscErrorCode FailureCatch(void);
int FailureSettle(void);

#endif
