#include "plugin/tool/files/output.h"

#include "plugin/tool/failure.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The text goes to a draft beside its target. A device or a pipe has none, and is written directly.
typedef struct {
  const char *path;
  char target[PATH_MAX], draft[PATH_MAX + 8];
  FILE *file;
} Output;

#define WriteCheck(condition, path, code)                                                          \
  PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_FILE_WRITE, "cannot write %s: %s", path,        \
             strerror(code))

static bool IsStdout(const char path[]) {
  return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static bool IsStream(const char path[]) {
  struct stat about;
  return IsStdout(path) ||
         (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode));
}

static mode_t NewFileMode(void) {
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

// A link stays a link, and a file that is replaced keeps its permissions.
static PetscErrorCode OpenDraft(Output *output) {
  struct stat about;
  PetscFunctionBegin;
  const bool exists = realpath(output->path, output->target) && stat(output->target, &about) == 0;
  if (!exists) PetscCall(PetscStrncpy(output->target, output->path, sizeof output->target));
  WriteCheck(!exists || !S_ISDIR(about.st_mode), output->path, EISDIR);
  WriteCheck(!exists || access(output->target, W_OK) == 0, output->path, errno);
  (void)snprintf(output->draft, sizeof output->draft, "%s.XXXXXX", output->target);
  const int descriptor = mkstemp(output->draft);
  WriteCheck(descriptor >= 0, output->path, errno);
  (void)fchmod(descriptor, exists ? about.st_mode & ALLPERMS : NewFileMode());
  output->file = fdopen(descriptor, "w");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Open(Output *output) {
  PetscFunctionBegin;
  (void)signal(SIGXFSZ, SIG_IGN); // a limit on sizes then fails the write, as a full disk does
  if (IsStream(output->path))
    output->file = IsStdout(output->path) ? stdout : fopen(output->path, "w");
  else
    PetscCall(OpenDraft(output));
  WriteCheck(output->file, output->path, errno);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Discard(const Output *output) {
  if (output->file && output->file != stdout) (void)fclose(output->file);
  if (*output->draft) unlink(output->draft);
}

static PetscErrorCode Commit(const Output *output) {
  PetscFunctionBegin;
  WriteCheck(fflush(output->file) == 0 && !ferror(output->file), output->path, errno);
  if (!*output->draft) PetscFunctionReturn(PETSC_SUCCESS);
  WriteCheck(fsync(fileno(output->file)) == 0, output->path, errno);
  WriteCheck(rename(output->draft, output->target) == 0, output->path, errno);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsSameFile(const char first[], const char second[]) {
  struct stat a, b;
  return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

static PetscErrorCode Try(const char path[], const char *const inputs[]) {
  Output output = {.path = path};
  PetscFunctionBegin;
  if (IsStream(path)) PetscFunctionReturn(PETSC_SUCCESS);
  for (; *inputs; inputs++)
    PetscCheck(!IsSameFile(path, *inputs), PETSC_COMM_SELF, PETSC_ERR_USER_INPUT,
               "%s is an input, and would be overwritten; name another output", path);
  PetscCall(Open(&output));
  Discard(&output);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputCheck(const char path[], const char *const inputs[]) {
  return FailureShare(PETSC_COMM_WORLD, PetscGlobalRank ? PETSC_SUCCESS : Try(path, inputs));
}

PetscErrorCode OutputWrite(const char path[], Writer *writer, const void *context) {
  Output output = {.path = path};
  PetscFunctionBegin;
  PetscCall(FailureShare(PETSC_COMM_WORLD, PetscGlobalRank ? PETSC_SUCCESS : Open(&output)));
  PetscErrorCode outcome = writer(output.file, context);
  if (!outcome && output.file) outcome = Commit(&output);
  Discard(&output);
  PetscCall(FailureShare(PETSC_COMM_WORLD, outcome));
  PetscFunctionReturn(PETSC_SUCCESS);
}
