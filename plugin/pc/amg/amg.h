// -pc_type amgopencl: smoothed aggregation that the device sets up, in a stock PCMG.
#ifndef PETSCOPENCL_AMG_H
#define PETSCOPENCL_AMG_H

#include "plugin/petsc/compat.h"

#include <petscpc.h>

PetscErrorCode AMGRegister(void);

// The modes that a PC of that type would coarsen with, or NULL. They stay their owner's.
PetscErrorCode AMGGetNearNullSpace(PC pc, MatNullSpace *modes);

// Gives another such PC all the settings that are not the matrix's.
PetscErrorCode AMGCopySettings(PC from, PC to);

#endif
