#include "plugin/command/launcher/run.h"

#include "plugin/command/launcher/installed.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_FAILED = 1, STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 }; // as a shell's

// PETSc keeps one value of each option. Loading by this one leaves -dll_append to the user, even
// in an options file that we never see. Where the user gives this one too, the lists are joined.
static const char load_option[] = "-dll_prepend";
static const char blanks[] = " \t\r\n";

// The value of the option's last use in a PETSC_OPTIONS string, without its quotes.
static const char *LastValue(const char *options, int *length) {
  const char *value = "";
  *length = 0;
  for (const char *at = options; (at = strcasestr(at, load_option));) {
    const bool starts_word = at == options || strchr(blanks, at[-1]);
    at += strlen(load_option);
    if (!starts_word || !strspn(at, blanks)) continue;
    value = at + strspn(at, blanks);
    const bool is_quoted = *value == '"';
    value += is_quoted;
    *length = (int)strcspn(value, is_quoted ? "\"" : blanks);
  }
  return value;
}

// The user's options come after -opencl_takeover, and so can turn it off.
static bool SetEnvironment(const char *library) {
  const char *given = getenv("PETSC_OPTIONS");
  char *options;
  int length;
  const char *theirs = LastValue(given ? given : "", &length);
  if (asprintf(&options, "-opencl_takeover 1 %s %s \"%.*s%s%s\"", given ? given : "", load_option,
               length, theirs, length ? "," : "", library) < 0)
    return false;
  const bool is_set = setenv("PETSC_OPTIONS", options, 1) == 0;
  free(options);
  return is_set;
}

// The command line's value would replace the environment's.
static bool JoinCommandLine(char **argv, const char *library) {
  for (char **word = argv + 1; *word && word[1]; word++)
    if (!strcasecmp(*word, load_option) && asprintf(&word[1], "%s,%s", word[1], library) < 0)
      return false;
  return true;
}

int RunUnderPlugin(char **argv) {
  char library[PATH_MAX];
  if (!*argv) {
    (void)fputs("petsc-opencl: run needs a program: petsc-opencl run PROGRAM [ARGUMENT...]\n",
                stderr);
    return STATUS_FAILED;
  }
  if (!FindLibrary(library)) return STATUS_FAILED;
  if (SetEnvironment(library) && JoinCommandLine(argv, library)) execvp(*argv, argv);
  const int cause = errno;
  (void)fprintf(stderr, "petsc-opencl: cannot run %s: %s\n", *argv, strerror(cause));
  return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
}
