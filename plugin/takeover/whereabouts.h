// Tells the report, which lies below the folders that know it, where a solver's parts run.
#ifndef PETSCOPENCL_TAKEOVER_WHEREABOUTS_H
#define PETSCOPENCL_TAKEOVER_WHEREABOUTS_H

#include "plugin/report/diagnosis.h"

// The questions that the report may ask.
SolverProbes WhereaboutsProbes(void);

#endif
