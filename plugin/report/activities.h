// Shows what the runtime and the groups do to -log_view and to the timeline.
#ifndef PETSCOPENCL_REPORT_ACTIVITIES_H
#define PETSCOPENCL_REPORT_ACTIVITIES_H

#include "kernels/runtime/queue.h"
#include "plugin/petsc/compat.h"

// Registers the log's events for the runtime's activities.
PetscErrorCode ActivitiesRegister(PetscClassId class_id);

// Called by the runtime when an activity begins or ends. It logs the event, and times it.
void ActivityObserve(ocl_activity activity, bool begins);

// Called when a rank begins or ends a wait for another of its group.
void ActivityObserveGroupWait(bool is_leader, bool begins);

// Called before and after the OpenCL drivers are started.
void ActivityObserveStart(bool begins);

// Collective. A follower cannot see what its leader does while it waits. Once the timeline has
// stopped, this deals that time out as the devices' own ranks have spent theirs: on kernels,
// transfers, builds and the start. What exceeds those was a wait for another rank's host.
PetscErrorCode ActivitiesExplainWaits(MPI_Comm comm);

#endif
