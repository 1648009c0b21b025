// Which ranks have a device for takeover.
#ifndef PETSCOPENCL_RESIDENCY_CENSUS_H
#define PETSCOPENCL_RESIDENCY_CENSUS_H

#include "plugin/petsc/compat.h"

// The first of the object's ranks that has none, in the job's numbering, or -1. It then warns. The
// first call for a communicator is collective, and the communicator remembers the answer.
PetscErrorCode CensusFindRankWithoutDevice(PetscObject object, int *rank);

PetscErrorCode CensusFinalize(void);

#endif
