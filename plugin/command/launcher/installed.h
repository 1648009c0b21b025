#ifndef PETSCOPENCL_LAUNCHER_INSTALLED_H
#define PETSCOPENCL_LAUNCHER_INSTALLED_H

#include <limits.h>
#include <stdbool.h>

// Finds a file by its path from this program's folder, so that a tree can be moved. Says on stderr
// why it could not.
bool FindInstalled(const char *relative, char path[PATH_MAX]);

// The plugin, by a path that PETSc can load. Says on stderr why there is none.
bool FindLibrary(char path[PATH_MAX]);

#endif
