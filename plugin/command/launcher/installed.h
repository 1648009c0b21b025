// Finds the other files of the installed or built tree.
#ifndef PETSCOPENCL_LAUNCHER_INSTALLED_H
#define PETSCOPENCL_LAUNCHER_INSTALLED_H

#include <limits.h>
#include <stdbool.h>

// Finds a file by its path from this program's folder, so that a tree can be moved. If it cannot,
// it says why on stderr and returns false.
bool FindInstalled(const char *relative, char path[PATH_MAX]);

// Finds the plugin, by a path that PETSc can load. If there is none, it says why on stderr and
// returns false.
bool FindLibrary(char path[PATH_MAX]);

#endif
