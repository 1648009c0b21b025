// Tar archives, as the SuiteSparse Matrix Collection gives them: NAME/NAME.mtx, with
// NAME/NAME_b.mtx for a right-hand side. Nothing here is collective.
#ifndef PETSCOPENCL_TOOL_ARCHIVE_H
#define PETSCOPENCL_TOOL_ARCHIVE_H

#include "plugin/command/files/input.h"

// Returns whether the input's head, which InputPeek() has filled, is that of a tar archive.
bool IsArchive(const Input *input);

// Narrows the input to the member NAME/NAME`ending`, or else to the only member with that ending.
// It fails if there is no such member, or several.
PetscErrorCode ArchiveEnter(Input *input, const char ending[]);

// Reads on from the end of the member that ArchiveEnter() chose, and refuses an archive that holds
// a second matrix after it.
PetscErrorCode ArchiveLeave(Input *input, const char ending[]);

#endif
