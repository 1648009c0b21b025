#include "plugin/command/launcher/installed.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool FindInstalled(const char *relative, char path[PATH_MAX]) {
  char program[PATH_MAX], guess[2 * PATH_MAX];
  const bool knows_itself = realpath("/proc/self/exe", program);
  (void)snprintf(guess, sizeof guess, "%s/%s", knows_itself ? dirname(program) : ".", relative);
  if (knows_itself && realpath(guess, path)) return true;
  (void)fprintf(stderr, "petsc-opencl: %s is missing. Install it with this program.\n", guess);
  return false;
}

// PETSc splits a list of libraries at commas, and its options cannot escape a quote.
bool FindLibrary(char path[PATH_MAX]) {
  if (!FindInstalled(LIBRARY_FROM_PROGRAM, path)) return false;
  const char *obstacle = strpbrk(path, ",\"");
  if (obstacle)
    (void)fprintf(stderr,
                  "petsc-opencl: PETSc cannot load %s, because the path has a '%c'. Move the "
                  "installed tree to a path with none.\n",
                  path, *obstacle);
  return !obstacle;
}
