// What check prints. All of these are collective on PETSC_COMM_WORLD.
#ifndef PETSCOPENCL_CHECK_REPORT_H
#define PETSCOPENCL_CHECK_REPORT_H

#include "plugin/command/check/verdict.h"

// Prints the versions of the plugin, the system, PETSc and MPI.
PetscErrorCode ReportVersions(void);

// Prints the first rank's device, and those of the ranks that differ from it. Every rank's device
// must be open.
PetscErrorCode ReportDevices(void);

// Starts a check's line before the check runs, so that the report shows in which one a driver
// crashed or hung.
PetscErrorCode ReportName(const Check *check, bool spans_ranks);

// Ends the check's line with its outcome and time. After a failure, it adds the fault and the
// remedy.
PetscErrorCode ReportVerdict(const Check *check, const Verdict *verdict, double seconds);

// Ends the check's line with the reason why it was skipped.
PetscErrorCode ReportSkip(const char reason[]);

// Says so if the driver has kept any kernel from its full work-groups, as that may make it slower.
PetscErrorCode ReportGroupLimits(void);

#endif
