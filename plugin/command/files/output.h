// A file that appears whole or not at all.
#ifndef PETSCOPENCL_TOOL_OUTPUT_H
#define PETSCOPENCL_TOOL_OUTPUT_H

#include "plugin/petsc/compat.h"

// The path "-" is stdout too.
bool OutputIsStdout(const char path[]);
bool OutputsCoincide(const char first[], const char second[]);

// The rest are collective on PETSC_COMM_WORLD, and fail on every rank or on none.

// Refuses a path that cannot be written, or that is one of the inputs, before work is spent on it.
// The list of inputs ends with NULL.
PetscErrorCode OutputCheck(const char path[], const char *const inputs[]);
// Refuses any matrix file too: --json may be meant as a flag, and take the next file for its value.
PetscErrorCode OutputCheckJson(const char path[], const char *const inputs[]);

// `writer` is called on every rank, and has a file on the first only.
typedef PetscErrorCode Writer(FILE *file, const void *context);
PetscErrorCode OutputWrite(const char path[], Writer *writer, const void *context);

#endif
