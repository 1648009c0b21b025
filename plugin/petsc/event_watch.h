// Tells us when each of PETSc's log events begins and ends, whether the program logs or not.
//
// In 3.18 and 3.19 it goes in front of PetscLogPLB and PetscLogPLE, which makes PetscLogIsActive()
// true. From 3.20 it takes the last of the PetscLogHandlers. Checked against include/petsclog.h and
// src/sys/logging/plog.c of 3.18, 3.19, 3.20 and 3.26.
#ifndef PETSCOPENCL_PETSC_EVENT_WATCH_H
#define PETSCOPENCL_PETSC_EVENT_WATCH_H

#include "plugin/petsc/compat.h"

// The object is the first that the event was given, and may be NULL. An event whose function fails
// never ends.
typedef void EventListener(PetscLogEvent event, PetscObject object);

// Calls the two from now on, until EventWatchStop().
void EventWatchStart(EventListener *on_begin, EventListener *on_end);

// Stops calling them, and gives the hooks back unless the program has taken them.
void EventWatchStop(void);

// Takes the hooks back if the program has started one of PETSc's logs since EventWatchStart().
void EventWatchRenew(void);

// False if PETSc was configured without logging, or if the program holds the hooks.
bool EventWatchIsActive(void);

// The name under which the event was registered. It stays PETSc's.
const char *EventName(PetscLogEvent event);

#endif
