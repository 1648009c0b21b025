// A program may ask amgopencl for its levels, to print their sizes. When those are on the leaders,
// its own PC shows an outline of them: solvers that are never used, whose coarse matrices have only
// their sizes and MatGetInfo().
#ifndef PETSCOPENCL_GATHER_AMG_OUTLINE_H
#define PETSCOPENCL_GATHER_AMG_OUTLINE_H

#include "plugin/pc/amg/amg.h"

// Collective. Gives the PC such levels, in the place of any that it has.
PetscErrorCode PCMGSetOutline(PC pc, const AMGSummary *summary);

#endif
