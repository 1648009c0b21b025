#include "plugin/petsc/event_watch.h"

#include "plugin/petsc/symbols.h"

#include <petsclog.h>

#if !defined(PETSC_USE_LOG)

void EventWatchStart(PETSC_UNUSED EventListener *on_begin, PETSC_UNUSED EventListener *on_end) {}

void EventWatchStop(void) {}

void EventWatchRenew(void) {}

bool EventWatchIsActive(void) {
  return false;
}

const char *EventName(PETSC_UNUSED PetscLogEvent event) {
  return "";
}

#else

static void Ignore(PETSC_UNUSED PetscLogEvent event, PETSC_UNUSED PetscObject object) {}

static EventListener *begun = Ignore, *ended = Ignore;

// What the hooks are given after the event's first object.
#define OTHER_OBJECTS                                                                              \
  PETSC_UNUSED PetscObject b, PETSC_UNUSED PetscObject c, PETSC_UNUSED PetscObject d

#if COMPAT_HAS_LOG_HANDLERS

// PETSc fills the slots from the first, and takes one without a handler for free.
static PetscLogHandlerHot *const slot = &PetscLogHandlers[PETSC_LOG_HANDLER_MAX - 1];

static PetscErrorCode OnBegin(PETSC_UNUSED PetscLogHandler handler, PetscLogEvent event,
                              PetscObject a, OTHER_OBJECTS) {
  begun(event, a);
  return PETSC_SUCCESS;
}

static PetscErrorCode OnEnd(PETSC_UNUSED PetscLogHandler handler, PetscLogEvent event,
                            PetscObject a, OTHER_OBJECTS) {
  ended(event, a);
  return PETSC_SUCCESS;
}

static void TakeHooks(void) {
  if (slot->handler) return;
  slot->eventBegin = OnBegin;
  slot->eventEnd = OnEnd;
}

static void ReturnHooks(void) {
  slot->eventBegin = NULL;
  slot->eventEnd = NULL;
}

// A new log takes a slot of its own.
void EventWatchRenew(void) {}

bool EventWatchIsActive(void) {
  return slot->eventBegin == OnBegin;
}

const char *EventName(PetscLogEvent event) {
  PetscLogEventInfo info;
  return PetscLogStateEventGetInfo(petsc_log_state, event, &info) ? "" : info.name;
}

#else

typedef PetscErrorCode EventHook(PetscLogEvent, int, PetscObject, PetscObject, PetscObject,
                                 PetscObject);

static EventHook *log_begin, *log_end;
static size_t open_events;

static PetscErrorCode OnBegin(PetscLogEvent event, int thread, PetscObject a, OTHER_OBJECTS) {
  open_events++;
  begun(event, a);
  return log_begin ? log_begin(event, thread, a, b, c, d) : PETSC_SUCCESS;
}

// With a hook in place PETSc keeps a stack of events, and fails if it must pop an empty one. An end
// without a beginning is harmless to a program that does not log, and has to stay so.
static PetscErrorCode OnEnd(PetscLogEvent event, int thread, PetscObject a, OTHER_OBJECTS) {
  const bool has_begun = open_events > 0;
  if (has_begun) open_events--;
  ended(event, a);
  if (log_end) return log_end(event, thread, a, b, c, d);
  return has_begun ? PETSC_SUCCESS : PetscLogPushCurrentEvent_Internal(event);
}

static void TakeHooks(void) {
  log_begin = PetscLogPLB;
  log_end = PetscLogPLE;
  PetscLogPLB = OnBegin;
  PetscLogPLE = OnEnd;
}

static void ReturnHooks(void) {
  PetscLogPLB = log_begin;
  PetscLogPLE = log_end;
}

// A hook of the program's own may call the one that it found, which would then call it again.
void EventWatchRenew(void) {
  if (begun == Ignore || PetscLogPLB == OnBegin || PetscLogPLE == OnEnd) return;
  if (!PetscLogPLB || IsInPetsc((void *)PetscLogPLB)) TakeHooks();
}

bool EventWatchIsActive(void) {
  return PetscLogPLB == OnBegin && PetscLogPLE == OnEnd;
}

const char *EventName(PetscLogEvent event) {
  return petsc_stageLog->eventLog->eventInfo[event].name;
}

#endif

void EventWatchStart(EventListener *on_begin, EventListener *on_end) {
  begun = on_begin;
  ended = on_end;
  if (!EventWatchIsActive()) TakeHooks();
}

// A program that has taken the hooks may go on calling ours.
void EventWatchStop(void) {
  if (EventWatchIsActive()) ReturnHooks();
  begun = ended = Ignore;
}

#endif
