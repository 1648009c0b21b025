// The formats that people have in place of one that we read. Nothing here is collective.
#ifndef PETSCOPENCL_TOOL_FOREIGN_H
#define PETSCOPENCL_TOOL_FOREIGN_H

#include "plugin/command/files/input.h"

// Returns whether the input's head, which InputPeek() has filled, is that of such a format.
bool IsForeign(const Input *input);

// Fails if it is, with the format's name and the line that saves the file in a form that we read.
PetscErrorCode ForeignRefuse(const Input *input);

#endif
