// Turns PETSc's log events into frames of the timeline, which decides whose time each moment is.
#ifndef PETSCOPENCL_REPORT_ATTRIBUTION_H
#define PETSCOPENCL_REPORT_ATTRIBUTION_H

#include "plugin/report/diagnosis.h"

// Starts the timeline with that clock, and feeds it until AttributionStop().
void AttributionStart(SolverProbes probes, double (*clock)(void));

// Stops the timeline. Returns whether PETSc's events could be followed to the end.
bool AttributionStop(void);

// Calls a PC's own set-up, and charges it to that PC. Newer versions of PETSc log no set-up that is
// within another's.
PetscErrorCode AttributeSetUp(PC pc, PetscErrorCode (*set_up)(PC));

#endif
