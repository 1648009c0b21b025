// Names a limit on the process's address space when it may be the cause of a failure. Nothing here
// is collective, and nothing is said if there is no limit.
#ifndef PETSCOPENCL_TOOL_MEMORY_LIMIT_H
#define PETSCOPENCL_TOOL_MEMORY_LIMIT_H

#include "plugin/petsc/compat.h"

// Looks the limit up, and has it named if the process aborts.
void MemoryLimitWatch(void);

// Adds the limit to this rank's error, which had this code, unless that has another cause.
void MemoryLimitAdvise(PetscErrorCode code);

#endif
