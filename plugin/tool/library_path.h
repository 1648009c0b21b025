#ifndef PETSCOPENCL_TOOL_LIBRARY_PATH_H
#define PETSCOPENCL_TOOL_LIBRARY_PATH_H

#include <limits.h>
#include <stdbool.h>

// Finds libpetscopencl.so from where this program is, so that a tree can be moved. Says on stderr
// why it could not.
bool FindLibrary(char path[PATH_MAX]);

#endif
