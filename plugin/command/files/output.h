// A file that appears whole or not at all.
#ifndef PETSCOPENCL_TOOL_OUTPUT_H
#define PETSCOPENCL_TOOL_OUTPUT_H

#include "plugin/petsc/compat.h"

// Returns whether the path is "-", or leads to this process's standard output. Not collective.
bool OutputIsStdout(const char path[]);

// Returns whether two paths lead to the same file, which need not exist yet. Not collective.
bool OutputsCoincide(const char first[], const char second[]);

// Refuses a path that cannot be written, or that is one of the inputs, before work is spent on it.
// The list of inputs ends with NULL. Collective on PETSC_COMM_WORLD; it fails on every rank or on
// none.
PetscErrorCode OutputCheck(const char path[], const char *const inputs[]);

// Checks as OutputCheck() does, and refuses any matrix file too, because --json may have been meant
// as a flag and have taken the next file for its value. Collective on PETSC_COMM_WORLD.
PetscErrorCode OutputCheckJson(const char path[], const char *const inputs[]);

// Writes the contents. It is called on every rank, and `file` is NULL on all but the first.
typedef PetscErrorCode Writer(FILE *file, const void *context);

// Lets `writer` fill a draft, and then renames the draft to `path`. A device or a pipe is written
// directly. Collective on PETSC_COMM_WORLD; a failure of the first rank is an error on every rank.
PetscErrorCode OutputWrite(const char path[], Writer *writer, const void *context);

#endif
