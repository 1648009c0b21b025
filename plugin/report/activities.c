#include "plugin/report/activities.h"

#include "plugin/petsc/gpu_columns.h"
#include "plugin/report/timeline.h"

// A call of the driver is too short and too frequent to have an event.
enum { LOGGED_ACTIVITIES = OCL_ACTIVITY_DRIVER };

static PetscLogEvent events[LOGGED_ACTIVITIES];

static uint64_t compiled_before_build;
static double seconds_on_bus;

PetscErrorCode ActivitiesRegister(PetscClassId class_id) {
  static const char *const names[LOGGED_ACTIVITIES] = {
      "OpenCLBuild", "OpenCLUpload", "OpenCLDownload", "OpenCLWait", "OpenCLDeferred"};
  PetscFunctionBegin;
  GpuColumnsStart();
  for (int i = 0; i < LOGGED_ACTIVITIES; i++)
    PetscCall(PetscLogEventRegister(names[i], class_id, &events[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Begin(int tag, Row *item) {
  Frame frame = TimelineInnerFrame(tag);
  frame.item = item;
  TimelinePush(&frame);
}

static Row *ItemOf(ocl_activity activity, const Frame *outer) {
  const CommonItems *items = TimelineCommonItems();
  if (activity == OCL_ACTIVITY_BUILD) return items->loading;
  if (activity == OCL_ACTIVITY_WAIT) return items->waits;
  if (activity == OCL_ACTIVITY_UPLOAD || activity == OCL_ACTIVITY_DOWNLOAD) return outer->transfers;
  const bool is_part_of_outer = activity == OCL_ACTIVITY_DRIVER && outer->tag <= TAG_ACTIVITIES;
  return is_part_of_outer ? outer->item : items->launches;
}

static void Time(ocl_activity activity, bool begins) {
  const int tag = TAG_ACTIVITIES - (int)activity;
  if (begins && activity == OCL_ACTIVITY_BUILD)
    compiled_before_build = ocl.counters.programs_compiled;
  if (begins) Begin(tag, ItemOf(activity, TimelineTop()));
  const Frame *ended = begins ? NULL : TimelinePop(tag);
  if (!ended) return;
  if (activity == OCL_ACTIVITY_BUILD && ocl.counters.programs_compiled > compiled_before_build)
    TimelineMove(ended, TimelineCommonItems()->compiling);
  if (activity == OCL_ACTIVITY_UPLOAD || activity == OCL_ACTIVITY_DOWNLOAD)
    seconds_on_bus += ended->item->figures[0].total - ended->opening;
}

// A failure to log is no reason to stop the work.
void ActivityObserve(ocl_activity activity, bool begins) {
  const bool is_logged = (int)activity < LOGGED_ACTIVITIES;
  if (is_logged && begins) (void)PetscLogEventBegin(events[activity], 0, 0, 0, 0);
  if (TimelineTop()) Time(activity, begins);
  GpuColumnsFill(activity, begins);
  if (is_logged && !begins) (void)PetscLogEventEnd(events[activity], 0, 0, 0, 0);
}

static void TimeAs(int tag, Row *item, bool begins) {
  if (!TimelineTop()) return;
  if (begins)
    Begin(tag, item);
  else
    (void)TimelinePop(tag);
}

void ActivityObserveGroupWait(bool is_leader, bool begins) {
  const CommonItems *items = TimelineCommonItems();
  TimeAs(TAG_GROUP_WAIT, is_leader ? items->waits_for_ranks : items->waits_for_leader, begins);
  if (!begins) TimelineSetAheadOfLeader(false);
}

void ActivityObserveStart(bool begins) {
  TimeAs(TAG_DEVICE_START, TimelineCommonItems()->starting, begins);
}

static double *SecondsOf(Row *item) {
  return &item->figures[0].total;
}

PetscErrorCode ActivitiesExplainWaits(MPI_Comm comm) {
  enum { KERNELS, BUS, COMPILING, LOADING, STARTING, CAUSES, DEVICES = CAUSES };
  const CommonItems *items = TimelineCommonItems();
  Row *const shares[CAUSES] = {
      items->waits_for_leader,
      TimelineItem(PART_TRANSFERS, "waits for the leader's transfers", "", ""), items->compiling,
      items->loading, items->starting};
  double spent[CAUSES + 1] = {[KERNELS] = *SecondsOf(items->waits) + *SecondsOf(items->launches),
                              [BUS] = seconds_on_bus,
                              [COMPILING] = *SecondsOf(items->compiling),
                              [LOADING] = *SecondsOf(items->loading),
                              [STARTING] = *SecondsOf(items->starting),
                              [DEVICES] = 1};
  double waited = *SecondsOf(items->waits_for_leader), busy = 0;
  PetscFunctionBegin;
  seconds_on_bus = 0;
  if (!ocl_is_open()) PetscCall(PetscArrayzero(spent, CAUSES + 1));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, spent, CAUSES + 1, MPI_DOUBLE, MPI_SUM, comm));
  for (int cause = 0; cause < CAUSES; cause++) busy += spent[cause];
  const double explained = PetscMin(waited, busy / PetscMax(spent[DEVICES], 1));
  *SecondsOf(items->waits_for_leader) = 0;
  *SecondsOf(items->waits_for_ranks) += waited - explained;
  for (int cause = 0; explained > 0 && cause < CAUSES; cause++)
    *SecondsOf(shares[cause]) += explained * spent[cause] / busy;
  PetscFunctionReturn(PETSC_SUCCESS);
}
