#include "mpi/group_transfer.h"

#include "kernels/runtime/host_copy.h"
#include "kernels/runtime/transfer.h"

// Nobody writes to the stage before the first transfer's first message.
PetscErrorCode GroupStageCreate(const Group *group, size_t bytes, GroupStage *stage) {
  PetscFunctionBegin;
  GroupStageRelease(stage);
  PetscCall(GroupMemoryCreate(group, bytes, &stage->memory));
  if (group->is_leader) ocl_pinned_wrap(stage->memory.data, bytes, &stage->pinned);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GroupStageRelease(GroupStage *stage) {
  ocl_pinned_destroy(&stage->pinned);
  GroupMemoryRelease(&stage->memory);
}

// All members' counts, and how many elements of each pass in a round.
typedef struct {
  int64_t *counts;
  size_t share, longest;
} Schedule;

static void ScheduleRelease(Schedule *schedule) {
  (void)PetscFree(schedule->counts);
}

// Sharing the counts also proves that no member still uses the stage for an earlier transfer.
static PetscErrorCode ScheduleCreate(const Group *group, const GroupStage *stage, GroupArray own,
                                     Schedule *schedule) {
  const size_t room = stage->memory.bytes / own.device_bytes;
  size_t total = 0;
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(group->size, &schedule->counts));
  PetscCall(GroupShareCounts(group, (int64_t)own.count, schedule->counts));
  for (int member = 0; member < group->size; member++) {
    total += (size_t)schedule->counts[member];
    schedule->longest = PetscMax(schedule->longest, (size_t)schedule->counts[member]);
  }
  schedule->share = total <= room ? schedule->longest : room / (size_t)group->size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// How many elements a member sends in the round that starts after `done` of each.
static size_t CountInRound(const Schedule *schedule, int member, size_t done) {
  const size_t count = (size_t)schedule->counts[member];
  return count > done ? ocl_min(schedule->share, count - done) : 0;
}

static GroupPart OwnPart(const Group *group, const Schedule *schedule, GroupArray own,
                         size_t done) {
  GroupPart part = {.bytes = CountInRound(schedule, group->member, done) * own.device_bytes};
  for (int member = 0; member < group->member; member++)
    part.offset += CountInRound(schedule, member, done) * own.device_bytes;
  return part;
}

static ocl_status cross_bus(const GroupStage *stage, GroupArray own, bool is_upload, size_t staged,
                            ocl_span span, size_t count) {
  char *host = stage->memory.data + staged * own.device_bytes;
  const size_t offset = span.offset * own.device_bytes, bytes = count * own.device_bytes;
  if (stage->pinned.mem)
    return ocl_transfer_pinned(own.cargo, is_upload, host, span.buffer, offset, bytes);
  return is_upload ? ocl_upload(own.cargo, span.buffer, offset, host, bytes)
                   : ocl_download(own.cargo, host, span.buffer, offset, bytes);
}

// A round that holds the whole array takes a single transfer.
static ocl_status cross_bus_in_round(const Group *group, const GroupStage *stage,
                                     const Schedule *schedule, GroupArray own, bool is_upload,
                                     size_t done, ocl_span span) {
  const bool is_whole = schedule->share == schedule->longest;
  size_t staged = 0;
  span.offset += done;
  for (int member = 0; member < group->size; member++) {
    const size_t count = CountInRound(schedule, member, done);
    if (!is_whole) OCL_TRY(cross_bus(stage, own, is_upload, staged, span, count));
    if (!is_whole) span.offset += (size_t)schedule->counts[member];
    staged += count;
  }
  return is_whole ? cross_bus(stage, own, is_upload, 0, span, staged) : OCL_OK;
}

PetscErrorCode GroupUpload(const Group *group, const GroupStage *stage, GroupArray own,
                           ocl_span to) {
  __attribute__((cleanup(ScheduleRelease))) Schedule schedule = {0};
  const ocl_copy_kind kind =
      own.host_bytes > own.device_bytes ? OCL_COPY_NARROWING : OCL_COPY_PLAIN;
  PetscFunctionBegin;
  PetscCall(ScheduleCreate(group, stage, own, &schedule));
  for (size_t done = 0; done < schedule.longest; done += schedule.share) {
    const GroupPart part = OwnPart(group, &schedule, own, done);
    if (done > 0) PetscCall(GroupBarrier(group));
    if (part.bytes)
      ocl_host_copy_alone(stage->memory.data + part.offset,
                          (char *)own.host + done * own.host_bytes, part.bytes, kind);
    PetscCall(GroupMemoryCollect(group, &stage->memory, part));
    if (group->is_leader)
      PetscCallOpenCL(cross_bus_in_round(group, stage, &schedule, own, true, done, to));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GroupDownload(const Group *group, const GroupStage *stage, GroupArray own,
                             ocl_span from) {
  __attribute__((cleanup(ScheduleRelease))) Schedule schedule = {0};
  PetscFunctionBegin;
  PetscCall(ScheduleCreate(group, stage, own, &schedule));
  for (size_t done = 0; done < schedule.longest; done += schedule.share) {
    const GroupPart part = OwnPart(group, &schedule, own, done);
    if (done > 0) PetscCall(GroupBarrier(group));
    if (group->is_leader)
      PetscCallOpenCL(cross_bus_in_round(group, stage, &schedule, own, false, done, from));
    PetscCall(GroupMemoryDistribute(group, &stage->memory, part));
    if (part.bytes)
      memcpy((char *)own.host + done * own.host_bytes, stage->memory.data + part.offset,
             part.bytes);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
