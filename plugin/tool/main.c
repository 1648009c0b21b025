// The subcommands of petsc-opencl that need PETSc.
#include "plugin/petscopencl.h"
#include "plugin/tool/commands.h"
#include "plugin/tool/failure.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: petsc-opencl run PROGRAM [ARGUMENT...]  run a PETSc program on the GPU\n"
    "       petsc-opencl path                      the library to give to -dll_append\n"
    "       petsc-opencl devices                   the OpenCL devices, and each rank's choice\n"
    "       petsc-opencl solve A.mtx[.gz] [OPTION...]    solve A x = b, where b is all ones\n"
    "       petsc-opencl bench [A.mtx[.gz]] [OPTION...]  time matrix types side by side\n"
    "       petsc-opencl --help | --version\n"
    "An OPTION is any of PETSc's; -help after a command lists them.\n";

static PetscErrorCode Dispatch(Command *command, const char file[], int *status) {
  PetscFunctionBegin;
  PetscCall(PetscOpenCLInitializePackage());
  PetscCall(command(file, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int RunUnderPetsc(Command *command, int argc, char **argv) {
  const char *file = argc > 2 && argv[2][0] != '-' ? argv[2] : NULL;
  int status = STATUS_DONE;
  if (PetscInitialize(&argc, &argv, NULL, usage) || FailureCatch()) return STATUS_BAD_INPUT;
  if (Dispatch(command, file, &status)) status = STATUS_BAD_INPUT;
  if (FailureSettle() || PetscFinalize()) return STATUS_BAD_INPUT;
  return status;
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  if (!strcmp(name, "devices")) return RunUnderPetsc(CommandDevices, argc, argv);
  if (!strcmp(name, "solve")) return RunUnderPetsc(CommandSolve, argc, argv);
  if (!strcmp(name, "bench")) return RunUnderPetsc(CommandBench, argc, argv);
  if (!strcmp(name, "--help") || !strcmp(name, "-h")) return fputs(usage, stdout) < 0;
  if (!strcmp(name, "--version"))
    return printf("petsc-opencl %s, for PETSc %d.%d.%d\n", PETSCOPENCL_VERSION, PETSC_VERSION_MAJOR,
                  PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR) < 0;
  if (*name) (void)fprintf(stderr, "petsc-opencl: there is no command '%s'\n", name);
  (void)fputs(usage, stderr);
  return STATUS_BAD_INPUT;
}
