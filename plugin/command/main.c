// The subcommands of petsc-opencl that need PETSc.
#include "plugin/command/common/commands.h"
#include "plugin/command/common/failure.h"
#include "plugin/command/common/memory_limit.h"
#include "plugin/petscopencl.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: petsc-opencl run PROGRAM [ARGUMENT...]  run a PETSc program on the GPU\n"
    "       petsc-opencl solve A [B] [-o X] [--compare] [--json FILE] [OPTION...]\n"
    "                                               solve A x = b; b is all ones without B\n"
    "       petsc-opencl bench [A] [OPTION...]      time matrix types side by side\n"
    "       petsc-opencl devices                    the OpenCL devices, and each rank's choice\n"
    "       petsc-opencl check [OPTION...]          test the device's kernels against the host\n"
    "       petsc-opencl path                       the library to give to -dll_append\n"
    "       petsc-opencl --help | --version\n"
    "A and B are Matrix Market (plain, .gz or .tar.gz), PETSc binary or hypre IJ files.\n"
    "B may also be text with one number a line. An AmgX file may hold both A and b.\n"
    "An OPTION is any of PETSc's; -help after a command lists the command's own.\n";

enum { MAX_FILES = 2 };

typedef struct {
  const char *name;
  Command *command;
  int most_files;
} Subcommand;

static const Subcommand subcommands[] = {
    {.name = "devices", .command = CommandDevices, .most_files = 0},
    {.name = "solve", .command = CommandSolve, .most_files = MAX_FILES},
    {.name = "bench", .command = CommandBench, .most_files = 1},
    {.name = "check", .command = CommandCheck, .most_files = 0}};

typedef struct {
  const char *files[MAX_FILES + 1];
  const char *stray; // the first word that is neither an option, its value, nor a file
} Arguments;

// A letter after the dash tells an option from a negative number, as it does for PETSc.
static bool IsOption(const char *word) {
  return word[0] == '-' && isalpha((unsigned char)word[1]);
}

// Takes the files out of the command line, and leaves the rest as PETSc's options. Our own options
// that have two dashes lose one. The word after an option is its value, except after a flag of
// ours.
static Arguments TakeFiles(int most_files, int *argc, char **argv) {
  Arguments arguments = {0};
  int kept = 2, count = 0;
  bool is_value = false;
  for (int i = kept; i < *argc; i++) {
    const bool is_flag = !strcmp(argv[i], "--compare") || !strcmp(argv[i], "--progress");
    char *word = argv[i] + (is_flag || !strcmp(argv[i], "--json"));
    const bool is_unknown = !strncmp(word, "--", 2);
    if (IsOption(word) || (is_value && !is_unknown))
      argv[kept++] = word;
    else if (count < most_files && !is_unknown)
      arguments.files[count++] = word;
    else if (!arguments.stray)
      arguments.stray = word;
    is_value = IsOption(word) && !is_flag;
  }
  *argc = kept;
  argv[kept] = NULL;
  return arguments;
}

static PetscErrorCode Dispatch(const Subcommand *subcommand, const Arguments *arguments,
                               int *status) {
  PetscFunctionBegin;
  PetscCheck(!arguments->stray, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s does not take '%s'; see petsc-opencl --help", subcommand->name, arguments->stray);
  PetscCall(PetscOpenCLInitializePackage());
  PetscCall(subcommand->command(arguments->files, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int RunUnderPetsc(const Subcommand *subcommand, int argc, char **argv) {
  const Arguments arguments = TakeFiles(subcommand->most_files, &argc, argv);
  int status = STATUS_DONE;
  if (PetscInitialize(&argc, &argv, NULL, usage) || FailureCatch()) return STATUS_BAD_INPUT;
  MemoryLimitWatch();
  const PetscErrorCode code = Dispatch(subcommand, &arguments, &status);
  if (code && status == STATUS_DONE) status = STATUS_BAD_INPUT;
  MemoryLimitAdvise(code);
  if (FailureSettle(&status)) return status;
  return PetscFinalize() ? STATUS_BAD_INPUT : status;
}

static bool AsksForHelp(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) return true;
  return false;
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  if (AsksForHelp(argc, argv)) return fputs(usage, stdout) < 0;
  for (size_t i = 0; i < sizeof subcommands / sizeof *subcommands; i++)
    if (!strcmp(name, subcommands[i].name)) return RunUnderPetsc(&subcommands[i], argc, argv);
  if (!strcmp(name, "--version"))
    return printf("petsc-opencl %s, for PETSc %d.%d.%d\n", PETSCOPENCL_VERSION, PETSC_VERSION_MAJOR,
                  PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR) < 0;
  if (*name) (void)fprintf(stderr, "petsc-opencl: there is no command '%s'\n", name);
  (void)fputs(usage, stderr);
  return STATUS_BAD_INPUT;
}
