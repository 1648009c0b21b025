#include "plugin/command/common/memory_limit.h"

#include "plugin/command/common/failure.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static char note[128];

// PoCL and its compiler abort when they cannot allocate. The signal then takes its usual course.
static void NameLimit(int signal_number) {
  static const char guess[] = "petsc-opencl: aborted, probably because host memory ran out.\n";
  const char *const parts[] = {guess, note, "\n"};
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(parts); i++)
    if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0) break;
  (void)raise(signal_number);
}

void MemoryLimitWatch(void) {
  const struct sigaction once = {.sa_handler = NameLimit, .sa_flags = (int)SA_RESETHAND};
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  (void)snprintf(note, sizeof note,
                 "This process is limited to %.0f MB of address space (ulimit -v), which must also "
                 "hold the OpenCL driver.",
                 (double)limit.rlim_cur / 1e6);
  (void)sigaction(SIGABRT, &once, NULL);
}

// A driver that has no room to start is not listed at all, so any failure of the device counts.
void MemoryLimitAdvise(PetscErrorCode code) {
  if (*note && (code == PETSC_ERR_GPU || FailureIsOutOfMemory())) FailureAdvise(note);
}
