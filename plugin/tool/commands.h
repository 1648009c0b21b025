// The subcommands of petsc-opencl that run under PETSc.
#ifndef PETSCOPENCL_TOOL_COMMANDS_H
#define PETSCOPENCL_TOOL_COMMANDS_H

#include "plugin/compat.h"

enum { STATUS_DONE, STATUS_BAD_INPUT, STATUS_NOT_CONVERGED, STATUS_WRONG_RESULT };

// `file` is NULL if none was given. `status` comes in as STATUS_DONE.
typedef PetscErrorCode Command(const char file[], int *status);

Command CommandDevices, CommandSolve, CommandBench;

#endif
