#include "plugin/report/gathered_work.h"

#include <petsc/private/petscimpl.h>

static GatheredWork work;

void GatheredWorkNoteSolve(void) {
  work.solves++;
}

void GatheredWorkNoteHostStep(PetscObject object) {
  HostStep seen = {0};
  size_t i = 0;
  (void)snprintf(seen.name, sizeof seen.name, "%s %s", object->class_name, object->type_name);
  while (i < work.step_kinds && strcmp(work.steps[i].name, seen.name) != 0) i++;
  if (i == MOST_HOST_STEP_KINDS) return;
  if (i == work.step_kinds) work.steps[work.step_kinds++] = seen;
  work.steps[i].count++;
}

const GatheredWork *GatheredWorkGet(void) {
  return &work;
}

void GatheredWorkClear(void) {
  work = (GatheredWork){0};
}

static PetscLogEvent events[GATHER_EVENTS];

PetscErrorCode GatherEventsRegister(PetscClassId class_id) {
  static const char *const names[GATHER_EVENTS] = {"OpenCLGatherMat", "OpenCLGatherVec",
                                                   "OpenCLReturnVec"};
  PetscFunctionBegin;
  for (int i = 0; i < GATHER_EVENTS; i++)
    PetscCall(PetscLogEventRegister(names[i], class_id, &events[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A failure to log is no reason to stop the work.
GatherEvent GatherEventBegin(GatherEvent event) {
  (void)PetscLogEventBegin(events[event], 0, 0, 0, 0);
  return event;
}

void GatherEventEnd(const GatherEvent *event) {
  (void)PetscLogEventEnd(events[*event], 0, 0, 0, 0);
}
