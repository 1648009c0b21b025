#include "plugin/petsc/object_watch.h"

#include "plugin/petsc/event_watch.h"

#include <petsclog.h>

#if !defined(PETSC_USE_LOG)

void ObjectWatchStart(PETSC_UNUSED ObjectListener *on_creation,
                      PETSC_UNUSED ObjectListener *on_destruction) {}

void ObjectWatchStop(void) {}

bool ObjectWatchIsActive(void) {
  return false;
}

#elif COMPAT_HAS_LOG_HANDLERS

static ObjectListener *created, *destroyed;

// PETSc fills the slots from the first, and takes one without a handler for free.
static PetscLogHandlerHot *Slot(void) {
  return &PetscLogHandlers[PETSC_LOG_HANDLER_MAX - 1];
}

static PetscErrorCode OnCreation(PETSC_UNUSED PetscLogHandler handler, PetscObject object) {
  return created(object);
}

static PetscErrorCode OnDestruction(PETSC_UNUSED PetscLogHandler handler, PetscObject object) {
  return destroyed(object);
}

void ObjectWatchStart(ObjectListener *on_creation, ObjectListener *on_destruction) {
  if (Slot()->handler) return;
  created = on_creation;
  destroyed = on_destruction;
  Slot()->objectCreate = OnCreation;
  Slot()->objectDestroy = OnDestruction;
}

void ObjectWatchStop(void) {
  if (ObjectWatchIsActive()) *Slot() = (PetscLogHandlerHot){0};
}

bool ObjectWatchIsActive(void) {
  return Slot()->objectCreate == OnCreation;
}

#else

static ObjectListener *created, *destroyed, *log_creation, *log_destruction;

// Starting a log replaces the hooks for events but not this one, which soon notices.
static PetscErrorCode OnCreation(PetscObject object) {
  EventWatchRenew();
  const PetscErrorCode outcome = created(object);
  return outcome || !log_creation ? outcome : log_creation(object);
}

static PetscErrorCode OnDestruction(PetscObject object) {
  const PetscErrorCode outcome = destroyed(object);
  return outcome || !log_destruction ? outcome : log_destruction(object);
}

void ObjectWatchStart(ObjectListener *on_creation, ObjectListener *on_destruction) {
  if (ObjectWatchIsActive()) return;
  created = on_creation;
  destroyed = on_destruction;
  log_creation = PetscLogPHC;
  log_destruction = PetscLogPHD;
  PetscLogPHC = OnCreation;
  PetscLogPHD = OnDestruction;
}

void ObjectWatchStop(void) {
  if (!ObjectWatchIsActive()) return;
  PetscLogPHC = log_creation;
  PetscLogPHD = log_destruction;
}

bool ObjectWatchIsActive(void) {
  return PetscLogPHC == OnCreation && PetscLogPHD == OnDestruction;
}

#endif
