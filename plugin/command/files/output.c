#include "plugin/command/files/output.h"

#include "plugin/command/common/failure.h"
#include "plugin/command/files/source.h"

#include <errno.h>
#include <libgen.h>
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

static bool IsSameFile(const struct stat *a, const char path[]) {
  struct stat b;
  return stat(path, &b) == 0 && a->st_dev == b.st_dev && a->st_ino == b.st_ino;
}

// Returns stdout or stderr if the path leads to one of them, or else NULL. A path such as
// /dev/stdout may lead to a log file, which must be added to and not replaced.
static FILE *StandardStream(const char path[]) {
  struct stat about;
  if (!strcmp(path, "-") || (fstat(STDOUT_FILENO, &about) == 0 && IsSameFile(&about, path)))
    return stdout;
  return fstat(STDERR_FILENO, &about) == 0 && IsSameFile(&about, path) ? stderr : NULL;
}

bool OutputIsStdout(const char path[]) {
  return StandardStream(path) == stdout;
}

// Follows links, to a file that need not exist yet.
static void Resolve(const char path[], char target[PATH_MAX]) {
  enum { MOST_LINKS = 40 };
  char folder[PATH_MAX], name[PATH_MAX], link[PATH_MAX];
  (void)PetscStrncpy(target, path, PATH_MAX);
  for (int i = 0; i < MOST_LINKS; i++) {
    const char *slash = strrchr(target, '/');
    const ssize_t length = readlink(target, link, sizeof link - 1);
    link[PetscMax(length, 0)] = '\0';
    (void)PetscStrncpy(name, *link ? link : slash ? slash + 1 : target, sizeof name);
    if (!realpath(dirname(target), folder)) break;
    (void)PetscSNPrintf(target, PATH_MAX, "%s/%s", *name == '/' ? "" : folder, name);
    if (!*link) return;
  }
  (void)PetscStrncpy(target, path, PATH_MAX); // opening it will tell what is wrong
}

bool OutputsCoincide(const char first[], const char second[]) {
  char a[PATH_MAX], b[PATH_MAX];
  Resolve(first, a);
  Resolve(second, b);
  return !strcmp(a, b);
}

static bool IsStream(const char path[]) {
  struct stat about;
  return StandardStream(path) ||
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
  Resolve(output->path, output->target);
  const bool exists = stat(output->target, &about) == 0;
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
  output->file = StandardStream(output->path);
  if (!IsStream(output->path))
    PetscCall(OpenDraft(output));
  else if (!output->file)
    output->file = fopen(output->path, "w");
  WriteCheck(output->file, output->path, errno);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Discard(const Output *output) {
  if (output->file && output->file != stdout && output->file != stderr) (void)fclose(output->file);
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

// Opens a draft and discards it, to see that the path can be written.
static PetscErrorCode Try(const char path[], const char *const inputs[], bool spares_matrices) {
  struct stat about;
  Output output = {.path = path};
  PetscFunctionBegin;
  if (IsStream(path)) PetscFunctionReturn(PETSC_SUCCESS);
  for (; *inputs && stat(path, &about) == 0; inputs++)
    PetscCheck(!IsSameFile(&about, *inputs), PETSC_COMM_SELF, PETSC_ERR_USER_INPUT,
               "%s is an input, and would be overwritten; name another output", path);
  PetscCheck(!spares_matrices || !LooksLikeSource(path), PETSC_COMM_SELF, PETSC_ERR_USER_INPUT,
             "%s holds a matrix or vector, and would be overwritten by the JSON; name another file",
             path);
  PetscCall(Open(&output));
  Discard(&output);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutputCheck(const char path[], const char *const inputs[]) {
  return FailureShare(PETSC_COMM_WORLD, PetscGlobalRank ? PETSC_SUCCESS : Try(path, inputs, false));
}

PetscErrorCode OutputCheckJson(const char path[], const char *const inputs[]) {
  return FailureShare(PETSC_COMM_WORLD, PetscGlobalRank ? PETSC_SUCCESS : Try(path, inputs, true));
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
