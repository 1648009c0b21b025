// Whether a communicator's solves are gathered, and what its ranks keep for that.
//
// Ranks that take turns on a device are slower than their cores. So under takeover their objects
// stay on the host, and for a solve the first rank of each group runs the work of all.
#ifndef PETSCOPENCL_RESIDENCY_GATHERING_H
#define PETSCOPENCL_RESIDENCY_GATHERING_H

#include "mpi/group_transfer.h"
#include "plugin/petsc/compat.h"

// One serves all the communicators that have the same ranks in the same order, since libraries such
// as FEniCSx give each object a duplicate. It lives until PETSc is finalized. Only gathering.c uses
// the fields after the first two.
typedef struct Gathering {
  Group group;
  GroupStage stage;
  bool is_usable;
  struct Gathering *next;
} Gathering;

// Collective. Whether objects of stock types stay on the host on the object's ranks, to be
// gathered.
PetscErrorCode GatheringIsInForce(PetscObject object, bool *is_in_force);

// Collective. The gathering of the object's ranks, or NULL if it is not in force or cannot be used.
// The first call for those ranks waits for the driver.
PetscErrorCode GatheringFind(PetscObject object, Gathering **gathering);

// Whether the PETSc object has the gathering's ranks. Not collective.
bool GatheringIsFor(const Gathering *gathering, const void *object);

// Whether a system of that many rows could be worth gathering from that many ranks onto `devices`.
bool GatheringPays(PetscInt rows, int ranks, int devices);

// Starts the driver in the background on a rank that may lead, unless the options show that the
// solves will stay on the host.
PetscErrorCode GatheringExpectSolve(void);

// Collective on the members. Opens the leader's device and creates the stage, unless that is done.
PetscErrorCode GatheringStart(Gathering *gathering);

// Destroys all that are left. Collective on PETSC_COMM_WORLD.
PetscErrorCode GatheringsFinalize(void);

#endif
