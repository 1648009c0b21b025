#include "mpi/group_memory.h"

#include <errno.h>
#include <sys/random.h>
#include <sys/shm.h>

// A member in another IPC namespace could find a stranger's segment under the leader's number. So a
// segment begins with a random token, in a header that keeps the data aligned to a page.
enum { HEADER_BYTES = 4096 };

typedef struct {
  int64_t number, token;
} Invitation;

static char *Attach(int number) {
  void *address = shmat(number, NULL, 0);
  return (intptr_t)address == -1 ? NULL : address;
}

// Linux lets others attach a segment that is marked for removal, so nothing outlives a kill.
static char *CreateSegment(size_t bytes, Invitation *invitation) {
  if (getentropy(&invitation->token, sizeof invitation->token) != 0) return NULL;
  const int number = shmget(IPC_PRIVATE, HEADER_BYTES + bytes, IPC_CREAT | 0600);
  if (number < 0) return NULL;
  char *segment = Attach(number);
  (void)shmctl(number, IPC_RMID, NULL);
  if (!segment) return NULL;
  memcpy(segment, &invitation->token, sizeof invitation->token);
  invitation->number = number;
  return segment;
}

static char *JoinSegment(Invitation invitation) {
  char *segment = Attach((int)invitation.number);
  if (!segment || !memcmp(segment, &invitation.token, sizeof invitation.token)) return segment;
  (void)shmdt(segment);
  errno = EIDRM;
  return NULL;
}

PetscErrorCode GroupMemoryCreate(const Group *group, size_t bytes, GroupMemory *memory) {
  Invitation invitation = {.number = -1};
  PetscFunctionBegin;
  GroupMemoryRelease(memory);
  char *segment = group->is_leader ? CreateSegment(bytes, &invitation) : NULL;
  int cause = group->is_leader && !segment ? errno : 0;
  PetscCall(GroupBroadcast(group, &invitation, 2, MPI_INT64_T));
  if (!group->is_leader && invitation.number >= 0) {
    segment = JoinSegment(invitation);
    if (!segment) cause = errno;
  }
  if (segment) *memory = (GroupMemory){.data = segment + HEADER_BYTES, .is_shared = true};
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &cause, 1, MPI_INT, MPI_MAX, group->members));
  if (cause) {
    GroupMemoryRelease(memory);
    PetscCall(PetscMalloc1(HEADER_BYTES + bytes, &memory->data));
  }
  memory->bytes = bytes;
  memory->cause = cause;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GroupMemoryRelease(GroupMemory *memory) {
  if (memory->is_shared)
    (void)shmdt(memory->data - HEADER_BYTES);
  else
    (void)PetscFree(memory->data);
  *memory = (GroupMemory){0};
}

typedef enum { TO_LEADER, FROM_LEADER } Direction;

static PetscErrorCode SendParts(const Group *group, char *data, GroupPart part,
                                Direction direction) {
  const int offset = (int)part.offset, bytes = (int)part.bytes;
  SCRATCH_ARRAY(int, offsets);
  SCRATCH_ARRAY(int, sizes);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(group->size, &offsets));
  PetscCall(PetscMalloc1(group->size, &sizes));
  PetscCallMPI(MPI_Gather(&offset, 1, MPI_INT, offsets, 1, MPI_INT, 0, group->members));
  PetscCallMPI(MPI_Gather(&bytes, 1, MPI_INT, sizes, 1, MPI_INT, 0, group->members));
  void *own = group->is_leader ? MPI_IN_PLACE : data + offset;
  if (direction == TO_LEADER)
    PetscCallMPI(
        MPI_Gatherv(own, bytes, MPI_BYTE, data, sizes, offsets, MPI_BYTE, 0, group->members));
  else
    PetscCallMPI(
        MPI_Scatterv(data, sizes, offsets, MPI_BYTE, own, bytes, MPI_BYTE, 0, group->members));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupMemoryCollect(const Group *group, const GroupMemory *memory, GroupPart part) {
  return memory->is_shared ? GroupBarrier(group) : SendParts(group, memory->data, part, TO_LEADER);
}

PetscErrorCode GroupMemoryDistribute(const Group *group, const GroupMemory *memory,
                                     GroupPart part) {
  return memory->is_shared ? GroupBarrier(group)
                           : SendParts(group, memory->data, part, FROM_LEADER);
}
