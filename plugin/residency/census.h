// Which ranks have a device for takeover, and whether they have it to themselves. The first call of
// each question for a communicator is collective, and the communicator remembers the answer.
#ifndef PETSCOPENCL_RESIDENCY_CENSUS_H
#define PETSCOPENCL_RESIDENCY_CENSUS_H

#include "plugin/petsc/compat.h"

// Gives the first of the object's ranks that has no device, in the job's numbering, and warns. It
// gives -1 if all have one.
PetscErrorCode CensusFindRankWithoutDevice(PetscObject object, int *rank);

// Warns that some rank of the object has no device.
PetscErrorCode CensusWarnOfNoDevice(PetscObject object);

// Whether any of the object's ranks shares its device with another rank of the job.
PetscErrorCode CensusFindSharing(PetscObject object, bool *shares);

// Forgets all the answers. Not collective.
PetscErrorCode CensusFinalize(void);

#endif
