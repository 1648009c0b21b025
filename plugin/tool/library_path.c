#include "plugin/tool/library_path.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

bool FindLibrary(char path[PATH_MAX]) {
  char program[PATH_MAX], guess[2 * PATH_MAX] = LIBRARY_FROM_PROGRAM;
  if (realpath("/proc/self/exe", program)) {
    (void)snprintf(guess, sizeof guess, "%s/%s", dirname(program), LIBRARY_FROM_PROGRAM);
    if (realpath(guess, path)) return true;
  }
  (void)fprintf(stderr, "petsc-opencl: the library is not at %s. Install it with this program.\n",
                guess);
  return false;
}
