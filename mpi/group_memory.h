// Memory in which each member of a group writes or reads its own part, and the leader all of it.
//
// It is a System V segment, which needs no room in /dev/shm, and which the system frees when its
// last process ends in any way. Where that fails, each member has private memory of the same
// size, of which it touches only its part, and the parts travel in messages.
#ifndef OCL_MPI_GROUP_MEMORY_H
#define OCL_MPI_GROUP_MEMORY_H

#include "mpi/group.h"

// All zeros is no memory.
typedef struct {
  char *data;
  size_t bytes;
  bool is_shared;
  int cause; // the errno that prevented sharing
} GroupMemory;

// Releases what `memory` held, and allocates `bytes`, which must be below 2 GB and the same on
// every member. The caller must release it. Collective on the members.
PetscErrorCode GroupMemoryCreate(const Group *group, size_t bytes, GroupMemory *memory);

// Gives up this rank's use of the memory. Not collective.
void GroupMemoryRelease(GroupMemory *memory);

// A member's part of such memory, in bytes.
typedef struct {
  size_t offset, bytes;
} GroupPart;

// Lets the leader read all the parts, once each member has written its own. Collective on the
// members.
PetscErrorCode GroupMemoryCollect(const Group *group, const GroupMemory *memory, GroupPart part);

// Lets each member read its part, once the leader has written them all. Collective on the members.
PetscErrorCode GroupMemoryDistribute(const Group *group, const GroupMemory *memory, GroupPart part);

#endif
