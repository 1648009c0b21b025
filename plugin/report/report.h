#ifndef PETSCOPENCL_REPORT_H
#define PETSCOPENCL_REPORT_H

#include "plugin/petsc/compat.h"

// Prints what -opencl_view asks for. Collective on PETSC_COMM_WORLD.
PetscErrorCode PluginReport(void);

// Tells the reader of -log_view how the device's time is counted.
PetscErrorCode PluginExplainLog(void);

#endif
