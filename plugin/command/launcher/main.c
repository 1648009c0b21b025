// The petsc-opencl command. Loading PETSc's libraries can take longer than a small program runs, so
// this program has none, and hands the subcommands that need them to another.
#include "kernels/runtime/masks.h"
#include "plugin/command/launcher/installed.h"
#include "plugin/command/launcher/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int PrintPath(void) {
  char path[PATH_MAX];
  if (!FindLibrary(path)) return EXIT_FAILURE;
  return puts(path) < 0;
}

static int HandOver(char **argv) {
  char tool[PATH_MAX];
  if (!FindInstalled(TOOL_FROM_PROGRAM, tool)) return EXIT_FAILURE;
  execv(tool, argv);
  (void)fprintf(stderr, "petsc-opencl: cannot run %s: %s\n", tool, strerror(errno));
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  // The plugin does this too, but MPI may start the driver before the plugin is loaded.
  ocl_drop_repeated_mask();
  if (!strcmp(name, "run")) return RunUnderPlugin(argv + 2);
  if (!strcmp(name, "path")) return PrintPath();
  return HandOver(argv);
}
