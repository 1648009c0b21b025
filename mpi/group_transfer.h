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

// Collective on the members. The leader's device must be open.
PetscErrorCode GroupStageCreate(const Group *group, size_t bytes, GroupStage *stage);

// Not collective.
void GroupStageRelease(GroupStage *stage);

// A member's part. The parts follow each other on the device in the members' order.
typedef struct {
  ocl_cargo cargo;
  void *host;
  size_t count;
  size_t host_bytes, device_bytes; // of an element; only indices may be wider on the host
} GroupArray;

// Collective on the members. `to` counts in elements, and only the leader's is read.
PetscErrorCode GroupUpload(const Group *group, const GroupStage *stage, GroupArray own,
                           ocl_span to);

// The reverse, for elements of one width.
PetscErrorCode GroupDownload(const Group *group, const GroupStage *stage, GroupArray own,
                             ocl_span from);

#endif
