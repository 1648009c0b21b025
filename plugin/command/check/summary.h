// The count of outcomes with which check's report ends. It is printed even if a check takes the
// process down, as a wrong kernel on a CPU device can.
#ifndef PETSCOPENCL_CHECK_SUMMARY_H
#define PETSCOPENCL_CHECK_SUMMARY_H

#include "plugin/petsc/compat.h"

typedef struct {
  int passed, failed;
  int planned;  // those that neither passed nor failed count as skipped
  double start; // from MPI_Wtime()
} CheckSummary;

// Prints the summary. Collective on PETSC_COMM_WORLD.
PetscErrorCode CheckSummaryPrint(const CheckSummary *summary);

// Prepares the end of the report for the case that the next check never returns. Until
// CheckSummaryGuardEnd(), a crash in any thread calls CheckSummaryCutShort(). Not collective.
void CheckSummaryGuardBegin(const CheckSummary *summary);

// Gives the signals of a crash back to their former handlers. Not collective.
void CheckSummaryGuardEnd(void);

// Reports that the guarded check has failed for that cause, prints the summary, and ends the whole
// job with the status of a wrong result. Not collective.
_Noreturn void CheckSummaryCutShort(const char cause[]);

#endif
