// Moves a vector between the host arrays of a group's members and one Vec on its leader's device.
#ifndef PETSCOPENCL_GATHER_VEC_TRANSFER_H
#define PETSCOPENCL_GATHER_VEC_TRANSFER_H

#include "plugin/residency/gathering.h"

#include <petscvec.h>

// On a leader, creates a Vec of zeros for its group's part of the layout, on the leaders'
// communicator. On a follower it gives NULL.
PetscErrorCode TwinVecCreate(const Group *group, PetscLayout layout, Vec *twin);

// Collective on the members. Copies the host array of a standard Vec to such a twin.
PetscErrorCode TwinVecImport(const Gathering *gathering, Vec v, Vec twin);

// Collective on the members. Copies the other way, and does not raise the Vec's state.
PetscErrorCode TwinVecExport(const Gathering *gathering, Vec twin, Vec v);

#endif
