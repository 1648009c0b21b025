// Moves an array, of which each member of a group has one part, to its leader's device and back.
//
// The parts pass in rounds through a stage of a fixed size, which the members share and the leader
// has page-locked. So every core copies its own part, and the leader's only starts the transfers.
#ifndef OCL_MPI_GROUP_TRANSFER_H
#define OCL_MPI_GROUP_TRANSFER_H

#include "kernels/runtime/array.h"
#include "kernels/runtime/pinned.h"
#include "mpi/group_memory.h"

// All zeros is no stage.
typedef struct {
  GroupMemory memory;
  ocl_pinned pinned; // on a leader whose driver can do that
} GroupStage;

// Releases what `stage` held, and creates a stage of that size, which the caller must release. The
// leader's device must be open. Collective on the members.
PetscErrorCode GroupStageCreate(const Group *group, size_t bytes, GroupStage *stage);

// Unlocks the stage and gives up this rank's use of it. It accepts all zeros. Not collective.
void GroupStageRelease(GroupStage *stage);

// A member's part. The parts follow each other on the device in the members' order.
typedef struct {
  ocl_cargo cargo;
  void *host;
  size_t count;
  size_t host_bytes, device_bytes; // of an element; only indices may be wider on the host
} GroupArray;

// Copies the members' parts to the leader's device. Only the leader's `to` is read, and its offset
// counts elements. Collective on the members.
PetscErrorCode GroupUpload(const Group *group, const GroupStage *stage, GroupArray own,
                           ocl_span to);

// Copies each member's part from the leader's device. Elements must be as wide on the host as on
// the device. Collective on the members.
PetscErrorCode GroupDownload(const Group *group, const GroupStage *stage, GroupArray own,
                             ocl_span from);

#endif
