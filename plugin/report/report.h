// What the plugin prints when PETSc is finalized.
#ifndef PETSCOPENCL_REPORT_H
#define PETSCOPENCL_REPORT_H

#include "plugin/petsc/compat.h"

// What the report needs to know beyond its own records.
typedef struct {
  bool is_under_takeover;
  int ranks_per_device;
} ReportFacts;

// Prints what -opencl_view asks for. Collective on PETSC_COMM_WORLD.
PetscErrorCode PluginReport(ReportFacts facts);

// Tells the reader of -log_view how the device's time is counted.
PetscErrorCode PluginExplainLog(void);

#endif
