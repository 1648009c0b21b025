// -pc_type amgopencl: smoothed aggregation that the device sets up, in a stock PCMG.
#ifndef PETSCOPENCL_AMG_H
#define PETSCOPENCL_AMG_H

#include "plugin/petsc/compat.h"

PetscErrorCode AMGRegister(void);

#endif
