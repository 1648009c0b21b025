// Tar archives, as the SuiteSparse Matrix Collection gives them: NAME/NAME.mtx, with
// NAME/NAME_b.mtx for a right-hand side.
#ifndef PETSCOPENCL_TOOL_ARCHIVE_H
#define PETSCOPENCL_TOOL_ARCHIVE_H

#include "plugin/command/files/input.h"

// From the input's head.
bool IsArchive(const Input *input);

// Narrows the input to NAME/NAME`ending`, or else to the only member with that ending.
PetscErrorCode ArchiveEnter(Input *input, const char ending[]);

// From the end of that member. Refuses an archive that holds a second matrix after it.
PetscErrorCode ArchiveLeave(Input *input, const char ending[]);

#endif
