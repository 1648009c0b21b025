// The ranks of a communicator, in groups that share a device. The first rank of each group is its
// leader, and the others are its followers.
//
// Followers wait for most of a solve. They sleep while they do, because the leader's helper
// threads, or a CPU device, need their cores.
#ifndef OCL_MPI_GROUP_H
#define OCL_MPI_GROUP_H

#include "mpi/error.h"

#include <petscis.h>

typedef struct {
  MPI_Comm comm;            // of all the groups; it stays the caller's
  MPI_Comm members;         // of this rank's group
  MPI_Comm leaders;         // one of PETSc's on a leader, and MPI_COMM_NULL on a follower
  MPI_Comm leaders_for_mpi; // what `leaders` is PETSc's copy of
  int rank, ranks;          // in `comm`
  int count;                // of groups
  int *group_of;            // for each rank, its leader's rank among the leaders
  int member, size;         // in `members`
  bool is_leader;
} Group;

// Collective. The group takes over `members`, which is a part of `comm` in the same order.
PetscErrorCode GroupCreate(MPI_Comm comm, MPI_Comm members, Group *group);

// Collective.
PetscErrorCode GroupDestroy(Group *group);

// Collective on the members. Gives them the leader's values. The leader waits for nobody.
PetscErrorCode GroupBroadcast(const Group *group, void *values, int count, MPI_Datatype type);

// Collective on the members. What one wrote to shared memory before it, all can read afterwards.
PetscErrorCode GroupBarrier(const Group *group);

// Collective on the members. Gives each the counts of all, and orders shared memory as a barrier
// does.
PetscErrorCode GroupShareCounts(const Group *group, int64_t own, int64_t counts[]);

// Collective on the members. Joins their lists in order. The leader frees the result, and a
// follower gets NULL.
PetscErrorCode GroupJoinLists(const Group *group, const void *own, PetscInt count,
                              MPI_Datatype type, void *joined);

// Collective on all ranks. Replaces each number by the largest that any rank has. So a flag is set
// if it is set anywhere.
PetscErrorCode GroupMaximum(const Group *group, int count, int numbers[]);

// Collective on all ranks. Clears a flag unless it is set everywhere.
PetscErrorCode GroupEveryRank(const Group *group, bool *holds);

// Has the function called, or none if it is NULL, when this rank begins and ends to wait for others
// in the calls above.
void GroupObserveWaits(void (*observer)(bool is_leader, bool begins));

// The leaders' numbering of a layout's indices: group after group, and in each, rank after rank. It
// differs from the layout's own if a group's ranks are not consecutive.
typedef struct {
  PetscInt *first_of_rank;  // for each rank of `comm`
  PetscInt *first_of_group; // for each group, and then the total
  PetscInt begin, end;      // of this rank's group
  PetscInt place;           // of this rank's first index, counted from `begin`
} GroupNumbering;

// Finds the numbering, with no message. The caller destroys it, after a failure too.
PetscErrorCode GroupNumberingCreate(const Group *group, PetscLayout layout,
                                    GroupNumbering *numbering);

void GroupNumberingDestroy(GroupNumbering *numbering);

// Declares a numbering that is destroyed when it goes out of scope.
#define SCRATCH_NUMBERING(name)                                                                    \
  __attribute__((cleanup(GroupNumberingDestroy))) GroupNumbering name = {0}

#endif
