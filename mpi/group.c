#include "mpi/group.h"

#include <stdatomic.h>
#include <time.h>

// A follower polls for a few microseconds, and then once after each nap. MPI makes progress on its
// other messages meanwhile. Each nap is a little longer than the last, which adds less than a
// hundredth to a long wait, and leaves the cores to those who compile kernels for the leader.
enum { POLLS_BEFORE_A_NAP = 50, FIRST_NAP_NANOSECONDS = 20000, LONGEST_NAP_NANOSECONDS = 1000000 };
enum { NAP_GROWTH = 128 };

static void (*wait_observer)(bool is_leader, bool begins);

void GroupObserveWaits(void (*observer)(bool is_leader, bool begins)) {
  wait_observer = observer;
}

static PetscErrorCode PollAndNap(const Group *group, MPI_Request *request) {
  struct timespec nap = {.tv_nsec = FIRST_NAP_NANOSECONDS};
  int is_done = false, polls = 0;
  PetscFunctionBegin;
  while (!group->is_leader && !is_done) {
    if (polls < POLLS_BEFORE_A_NAP) {
      polls++;
    } else {
      (void)nanosleep(&nap, NULL);
      nap.tv_nsec = PetscMin(nap.tv_nsec + nap.tv_nsec / NAP_GROWTH, LONGEST_NAP_NANOSECONDS);
    }
    PetscCallMPI(MPI_Test(request, &is_done, MPI_STATUS_IGNORE));
  }
  PetscCallMPI(MPI_Wait(request, MPI_STATUS_IGNORE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AwaitRequest(const Group *group, MPI_Request *request) {
  if (wait_observer) wait_observer(group->is_leader, true);
  const PetscErrorCode outcome = PollAndNap(group, request);
  if (wait_observer) wait_observer(group->is_leader, false);
  return outcome;
}

PetscErrorCode GroupCreate(MPI_Comm comm, MPI_Comm members, Group *group) {
  int own = 0;
  PetscFunctionBegin;
  *group = (Group){
      .comm = comm, .members = members, .leaders = MPI_COMM_NULL, .leaders_for_mpi = MPI_COMM_NULL};
  PetscCallMPI(MPI_Comm_rank(comm, &group->rank));
  PetscCallMPI(MPI_Comm_size(comm, &group->ranks));
  PetscCallMPI(MPI_Comm_rank(members, &group->member));
  PetscCallMPI(MPI_Comm_size(members, &group->size));
  group->is_leader = group->member == 0;
  PetscCallMPI(MPI_Comm_split(comm, group->is_leader ? 0 : MPI_UNDEFINED, group->rank,
                              &group->leaders_for_mpi));
  if (group->is_leader) {
    PetscCall(PetscCommDuplicate(group->leaders_for_mpi, &group->leaders, NULL));
    PetscCallMPI(MPI_Comm_rank(group->leaders, &own));
  }
  PetscCallMPI(MPI_Bcast(&own, 1, MPI_INT, 0, members));
  PetscCall(PetscMalloc1(group->ranks, &group->group_of));
  PetscCallMPI(MPI_Allgather(&own, 1, MPI_INT, group->group_of, 1, MPI_INT, comm));
  for (int rank = 0; rank < group->ranks; rank++)
    group->count = PetscMax(group->count, group->group_of[rank] + 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupDestroy(Group *group) {
  PetscFunctionBegin;
  PetscCall(PetscFree(group->group_of));
  if (group->leaders != MPI_COMM_NULL) PetscCall(PetscCommDestroy(&group->leaders));
  if (group->leaders_for_mpi != MPI_COMM_NULL) PetscCallMPI(MPI_Comm_free(&group->leaders_for_mpi));
  PetscCallMPI(MPI_Comm_free(&group->members));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupBroadcast(const Group *group, void *values, int count, MPI_Datatype type) {
  MPI_Request request;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Ibcast(values, count, type, 0, group->members, &request));
  PetscCall(AwaitRequest(group, &request));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupBarrier(const Group *group) {
  MPI_Request request;
  PetscFunctionBegin;
  atomic_thread_fence(memory_order_seq_cst);
  PetscCallMPI(MPI_Ibarrier(group->members, &request));
  PetscCall(AwaitRequest(group, &request));
  atomic_thread_fence(memory_order_seq_cst);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupShareCounts(const Group *group, int64_t own, int64_t counts[]) {
  MPI_Request request;
  PetscFunctionBegin;
  atomic_thread_fence(memory_order_seq_cst);
  PetscCallMPI(
      MPI_Iallgather(&own, 1, MPI_INT64_T, counts, 1, MPI_INT64_T, group->members, &request));
  PetscCall(AwaitRequest(group, &request));
  atomic_thread_fence(memory_order_seq_cst);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupJoinLists(const Group *group, const void *own, PetscInt count,
                              MPI_Datatype type, void *joined) {
  SCRATCH_ARRAY(int, counts);
  SCRATCH_ARRAY(int, firsts);
  const int own_count = (int)count;
  char **list = joined;
  int bytes;
  PetscFunctionBegin;
  *list = NULL;
  PetscCall(PetscCalloc1(group->size, &counts));
  PetscCall(PetscCalloc1(group->size + 1, &firsts));
  PetscCallMPI(MPI_Type_size(type, &bytes));
  PetscCallMPI(MPI_Gather(&own_count, 1, MPI_INT, counts, 1, MPI_INT, 0, group->members));
  for (int i = 0; i < group->size; i++) firsts[i + 1] = firsts[i] + counts[i];
  PetscCall(PetscMalloc1((size_t)firsts[group->size] * (size_t)bytes, list));
  PetscCallMPI(MPI_Gatherv(own, own_count, type, *list, counts, firsts, type, 0, group->members));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupMaximum(const Group *group, int count, int numbers[]) {
  MPI_Request request;
  PetscFunctionBegin;
  PetscCallMPI(
      MPI_Iallreduce(MPI_IN_PLACE, numbers, count, MPI_INT, MPI_MAX, group->comm, &request));
  PetscCall(AwaitRequest(group, &request));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupEveryRank(const Group *group, bool *holds) {
  int fails = !*holds;
  PetscFunctionBegin;
  PetscCall(GroupMaximum(group, 1, &fails));
  *holds = !fails;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupNumberingCreate(const Group *group, PetscLayout layout,
                                    GroupNumbering *numbering) {
  const int *group_of = group->group_of, own = group_of[group->rank];
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(group->ranks, &numbering->first_of_rank));
  PetscCall(PetscCalloc1(group->count + 1, &numbering->first_of_group));
  PetscInt *of_rank = numbering->first_of_rank, *of_group = numbering->first_of_group;
  // First each rank's place within its group, and each group's size one place on.
  for (int rank = 0; rank < group->ranks; rank++) {
    of_rank[rank] = of_group[group_of[rank] + 1];
    of_group[group_of[rank] + 1] += layout->range[rank + 1] - layout->range[rank];
  }
  for (int i = 0; i < group->count; i++) of_group[i + 1] += of_group[i];
  for (int rank = 0; rank < group->ranks; rank++) of_rank[rank] += of_group[group_of[rank]];
  numbering->begin = of_group[own];
  numbering->end = of_group[own + 1];
  numbering->place = of_rank[group->rank] - numbering->begin;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GroupNumberingDestroy(GroupNumbering *numbering) {
  (void)PetscFree(numbering->first_of_rank);
  (void)PetscFree(numbering->first_of_group);
}
