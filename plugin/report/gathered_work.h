// The record, for -opencl_view and -log_view, of gathered solves and of their steps that ran on the
// host.
#ifndef PETSCOPENCL_REPORT_GATHERED_WORK_H
#define PETSCOPENCL_REPORT_GATHERED_WORK_H

#include "plugin/petsc/compat.h"

enum { MOST_HOST_STEP_KINDS = 16 };

typedef struct {
  char name[64]; // the object's class and type
  size_t count;
} HostStep;

typedef struct {
  size_t solves, step_kinds;
  HostStep steps[MOST_HOST_STEP_KINDS];
} GatheredWork;

// Counts a gathered solve.
void GatheredWorkNoteSolve(void);

// Counts an application of a Mat or a PC for which the vectors went back to their ranks.
void GatheredWorkNoteHostStep(PetscObject object);

// The record, which stays this file's.
const GatheredWork *GatheredWorkGet(void);

// Empties the record.
void GatheredWorkClear(void);

// The events that -log_view shows.
typedef enum { EVENT_GATHER_MAT, EVENT_GATHER_VEC, EVENT_RETURN_VEC, GATHER_EVENTS } GatherEvent;

// Registers those events with PETSc's log.
PetscErrorCode GatherEventsRegister(PetscClassId class_id);

// The two halves of LOGGED_AS(). The first returns its argument.
GatherEvent GatherEventBegin(GatherEvent event);
void GatherEventEnd(const GatherEvent *event);

// Logs the rest of the enclosing block as that event.
#define LOGGED_AS(event)                                                                           \
  __attribute__((cleanup(GatherEventEnd), unused)) const GatherEvent logged =                      \
      GatherEventBegin(event)

#endif
