// The programs that a solve with amgopencl is expected to need. A set-up finds out which it needs
// one at a time, so only a list lets them be built side by side. A wrong list costs time and
// nothing else.
#ifndef PETSCOPENCL_AMG_EXPECTED_H
#define PETSCOPENCL_AMG_EXPECTED_H

#include "plugin/petsc/compat.h"

#include <stdbool.h>

// Has those programs built in the background, for a set-up with or without a near null space. The
// device must be open. Not collective.
PetscErrorCode AMGExpectPrograms(bool has_modes);

// For a PC that has just been created, and has no matrix yet: asks for the programs of a set-up
// with no near null space, which are nearly all, as soon as the driver has started. Not collective.
PetscErrorCode AMGExpectProgramsEarly(void);

// Does the same before there is a PC, if the options show that there will be one. A program often
// multiplies or assembles on the device first. Not collective.
PetscErrorCode AMGExpectProgramsIfOptionsAsk(void);

#endif
