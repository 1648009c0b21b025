// What check prints. All of these are collective on PETSC_COMM_WORLD.
#ifndef PETSCOPENCL_CHECK_REPORT_H
#define PETSCOPENCL_CHECK_REPORT_H

#include "plugin/command/check/verdict.h"

PetscErrorCode ReportVersions(void);
// The first rank's device, and those that differ from it.
PetscErrorCode ReportDevices(void);

// Before the check runs, so that the report shows in which one a driver crashed or hung.
PetscErrorCode ReportName(const Check *check, bool spans_ranks);
// Either ends that line.
PetscErrorCode ReportVerdict(const Check *check, const Verdict *verdict, double seconds);
PetscErrorCode ReportSkip(const char reason[]);

#endif
