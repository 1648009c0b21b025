// Which ranks have a device for takeover, and whether they have it to themselves. The first call of
// each question for a communicator is collective, and the communicator remembers the answer.
#ifndef PETSCOPENCL_RESIDENCY_CENSUS_H
#define PETSCOPENCL_RESIDENCY_CENSUS_H

#include "plugin/petsc/compat.h"

// The first of the object's ranks that has none, in the job's numbering, or -1. It then warns.
PetscErrorCode CensusFindRankWithoutDevice(PetscObject object, int *rank);

// Warns that some rank of the object has no device.
PetscErrorCode CensusWarnOfNoDevice(PetscObject object);

// Whether any of the object's ranks shares its device with another rank of the job.
PetscErrorCode CensusFindSharing(PetscObject object, bool *shares);

PetscErrorCode CensusFinalize(void);

#endif
