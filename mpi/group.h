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
  MPI_Comm leaders;         // PETSc's duplicate of the next; both are MPI_COMM_NULL on a follower
  MPI_Comm leaders_for_mpi; // of the leaders, as MPI_Comm_split() made it
  int rank, ranks;          // in `comm`
  int count;                // of groups
  int *group_of;            // for each rank, its leader's rank among the leaders
  int member, size;         // in `members`
  bool is_leader;
} Group;

// Forms the groups, given the communicator of this rank's `members`, which has them in the order of
// `comm`. The group takes `members` over, and borrows `comm`. Collective on `comm`.
PetscErrorCode GroupCreate(MPI_Comm comm, MPI_Comm members, Group *group);

// Frees the group's own communicators and its list of ranks. Collective on all ranks.
PetscErrorCode GroupDestroy(Group *group);

// Gives the members the leader's values. The leader waits for nobody. Collective on the members.
PetscErrorCode GroupBroadcast(const Group *group, void *values, int count, MPI_Datatype type);

// Waits for all the members. What one wrote to shared memory before it, all can read afterwards.
// Collective on the members.
PetscErrorCode GroupBarrier(const Group *group);

// Gathers each member's `own` count into `counts`, on every member. It orders the accesses to
// shared memory as GroupBarrier() does. Collective on the members.
PetscErrorCode GroupShareCounts(const Group *group, int64_t own, int64_t counts[]);

// Joins the members' lists in their order. `joined` is the address of a pointer: on the leader it
// receives the list, which the caller must free with PetscFree(), and on a follower NULL.
// Collective on the members.
PetscErrorCode GroupJoinLists(const Group *group, const void *own, PetscInt count,
                              MPI_Datatype type, void *joined);

// Replaces each number by the largest that any rank has, so a flag is set if it is set anywhere.
// Collective on all ranks.
PetscErrorCode GroupMaximum(const Group *group, int count, int numbers[]);

// Clears a flag unless it is set on every rank. Collective on all ranks.
PetscErrorCode GroupEveryRank(const Group *group, bool *holds);

// Names the function to call whenever this rank starts or stops waiting for others in the calls
// above. NULL names none. Not collective.
void GroupObserveWaits(void (*observer)(bool is_leader, bool begins));

// The leaders' numbering of a layout's indices: group after group, and in each, rank after rank. It
// differs from the layout's own if a group's ranks are not consecutive.
typedef struct {
  PetscInt *first_of_rank;  // for each rank of `comm`
  PetscInt *first_of_group; // for each group, and then the total
  PetscInt begin, end;      // of this rank's group
  PetscInt place;           // of this rank's first index, counted from `begin`
} GroupNumbering;

// Finds the numbering, which must start as all zeros. The caller must destroy it after a failure
// too. Not collective.
PetscErrorCode GroupNumberingCreate(const Group *group, PetscLayout layout,
                                    GroupNumbering *numbering);

// Frees the numbering's lists. It accepts all zeros. Not collective.
void GroupNumberingDestroy(GroupNumbering *numbering);

// Declares a numbering that is destroyed when it goes out of scope.
#define SCRATCH_GROUP_NUMBERING(name)                                                              \
  __attribute__((cleanup(GroupNumberingDestroy))) GroupNumbering name = {0}

#endif
