#include "plugin/command/check/summary.h"

#include "plugin/command/common/commands.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_SIZE = 256, SECONDS_FOR_FIRST_RANK = 3, SECONDS_TO_ABORT = 5 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT};
static struct sigaction former_actions[PETSC_STATIC_ARRAY_LENGTH(crashes)];

// A signal's handler may not format text, and a crash may have spoiled the heap. So what surrounds
// the cause is formatted beforehand.
static char before_cause[TEXT_SIZE], after_cause[TEXT_SIZE];

#define COUNTS "\n%d passed, %d failed, %d skipped"

static int Skipped(const CheckSummary *summary) {
  return summary->planned - summary->passed - summary->failed;
}

PetscErrorCode CheckSummaryPrint(const CheckSummary *summary) {
  return PetscPrintf(PETSC_COMM_WORLD, COUNTS ", in %.1f s\n", summary->passed, summary->failed,
                     Skipped(summary), MPI_Wtime() - summary->start);
}

static void Write(const char text[]) {
  if (write(STDOUT_FILENO, text, strlen(text)) < 0) _exit(STATUS_WRONG_RESULT);
}

static void Exit(PETSC_UNUSED int number) {
  _exit(STATUS_WRONG_RESULT);
}

void CheckSummaryCutShort(const char cause[]) {
  static atomic_flag is_ending = ATOMIC_FLAG_INIT;
  // Several of a driver's threads may crash at once.
  while (atomic_flag_test_and_set(&is_ending)) pause();
  // If all ranks fail, the first ends the job before the others can repeat its words.
  if (PetscGlobalRank > 0) sleep(SECONDS_FOR_FIRST_RANK);
  Write(before_cause);
  Write(cause);
  Write(after_cause);
  // Only MPI can end the other ranks under every launcher, but it may hang after a crash.
  (void)signal(SIGALRM, Exit);
  alarm(SECONDS_TO_ABORT);
  if (PetscGlobalSize > 1) MPI_Abort(PETSC_COMM_WORLD, STATUS_WRONG_RESULT);
  _exit(STATUS_WRONG_RESULT);
}

static void OnCrash(int number) {
  CheckSummaryCutShort(number == SIGABRT ? "the driver or the program aborted\n"
                                         : "the driver or a kernel crashed\n");
}

void CheckSummaryGuardBegin(const CheckSummary *summary) {
  const struct sigaction action = {.sa_handler = OnCrash, .sa_flags = SA_ONSTACK};
  (void)snprintf(before_cause, sizeof before_cause,
                 PetscGlobalSize > 1 ? "FAILED\n    on rank %d:\n    " : "FAILED\n    ",
                 PetscGlobalRank);
  (void)snprintf(after_cause, sizeof after_cause, "    no further check can run\n" COUNTS "\n",
                 summary->passed, summary->failed + 1, Skipped(summary) - 1);
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(crashes); i++)
    (void)sigaction(crashes[i], &action, &former_actions[i]);
}

void CheckSummaryGuardEnd(void) {
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(crashes); i++)
    (void)sigaction(crashes[i], &former_actions[i], NULL);
}
