// What the plugin prints when PETSc is finalized.
#ifndef PETSCOPENCL_REPORT_H
#define PETSCOPENCL_REPORT_H

#include "plugin/report/summary.h"

#define REPORT_JSON_ON_STDOUT "json"

// Prints what -opencl_view asks for, once the timeline has stopped. `json` is empty for text, and
// otherwise a file's path or the word above; only the first rank's value is used. Collective on
// PETSC_COMM_WORLD.
PetscErrorCode PluginReport(ReportFacts facts, const char json[]);

// Tells the reader of -log_view how the device's time is counted.
PetscErrorCode PluginExplainLog(void);

#endif
