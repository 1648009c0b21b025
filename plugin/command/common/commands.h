// The subcommands of petsc-opencl that run under PETSc.
#ifndef PETSCOPENCL_TOOL_COMMANDS_H
#define PETSCOPENCL_TOOL_COMMANDS_H

#include "plugin/petsc/compat.h"

enum { STATUS_DONE, STATUS_BAD_INPUT, STATUS_NOT_CONVERGED, STATUS_WRONG_RESULT };

// `files` ends with NULL. `status` comes in as STATUS_DONE, and after an error stays as it was set.
typedef PetscErrorCode Command(const char *const files[], int *status);

Command CommandDevices, CommandSolve, CommandBench, CommandCheck;

#endif
