// The subcommands of petsc-opencl that run under PETSc.
#ifndef PETSCOPENCL_TOOL_COMMANDS_H
#define PETSCOPENCL_TOOL_COMMANDS_H

#include "plugin/petsc/compat.h"

enum { STATUS_DONE, STATUS_BAD_INPUT, STATUS_NOT_CONVERGED, STATUS_WRONG_RESULT };

// Runs a subcommand. `files` ends with NULL. `status` comes in as STATUS_DONE, and after an error
// stays as it was set. An error ends the process without PetscFinalize(), so a subcommand need not
// destroy its solvers then; that could wait for ranks that have not failed. Collective on
// PETSC_COMM_WORLD.
typedef PetscErrorCode Command(const char *const files[], int *status);

// Lists the devices and each rank's choice, and warns if ranks share a GPU while another is idle.
Command CommandDevices;

// Solves the system in the files, and prints a summary.
Command CommandSolve;

// Times matrix types side by side, on the file or on built-in problems.
Command CommandBench;

// Compares each family of kernels with the host, and prints a report.
Command CommandCheck;

#endif
