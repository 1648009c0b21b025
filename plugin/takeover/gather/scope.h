// Whether work is being gathered now, and the objects whose operations are diverted for that.
#ifndef PETSCOPENCL_GATHER_SCOPE_H
#define PETSCOPENCL_GATHER_SCOPE_H

#include "plugin/residency/gathering.h"

typedef void DiversionEnd(PetscObject object);

// It lives on the caller's stack. Only scope.c writes its fields.
typedef struct GatherScope {
  struct GatherScope *outer;
  Gathering *gathering;
  struct Diversion *diversions;
} GatherScope;

// Begins gathering for the ranks of `gathering`. With NULL it pauses, so that stock's code can run
// on the host.
void GatherScopePush(GatherScope *scope, Gathering *gathering);

// Ends the scope and its diversions.
void GatherScopePop(GatherScope *scope);

// Pauses until the end of the enclosing block, on an early return too.
#define PAUSE_GATHERING()                                                                          \
  __attribute__((cleanup(GatherScopePop))) GatherScope pause;                                      \
  GatherScopePush(&pause, NULL)

// The gathering that is under way for the object's ranks, or NULL.
Gathering *ActiveGatheringOf(const void *object);

// Whether a gathering is under way, or paused, for other ranks than the object's.
bool IsWithinOtherGathering(const void *object);

// Keeps a reference to an object whose operations the caller has diverted, and calls `end` on it
// when the scope ends.
PetscErrorCode DiversionBegin(PetscObject object, DiversionEnd *end);

// Puts `ours` in the place of an operation that the object has, and keeps that one in `own`.
#define DIVERT(ops, own, operation, ours)                                                          \
  do {                                                                                             \
    if ((ops)->operation == (ours)) break;                                                         \
    (own)->operation = (ops)->operation;                                                           \
    if ((ops)->operation) (ops)->operation = (ours);                                               \
  } while (0)

// Takes that back, unless PETSc has set another operation meanwhile.
#define UNDIVERT(ops, own, operation, ours)                                                        \
  do {                                                                                             \
    if ((ops)->operation == (ours)) (ops)->operation = (own)->operation;                           \
  } while (0)

#endif
