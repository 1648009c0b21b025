#include "plugin/takeover/gather/scope.h"

#include <petsc/private/petscimpl.h>

typedef struct Diversion {
  PetscObject object;
  DiversionEnd *end;
  struct Diversion *next;
} Diversion;

static GatherScope *innermost;

void GatherScopePush(GatherScope *scope, Gathering *gathering) {
  *scope = (GatherScope){.outer = innermost, .gathering = gathering};
  innermost = scope;
}

void GatherScopePop(GatherScope *scope) {
  innermost = scope->outer;
  while (scope->diversions) {
    Diversion *first = scope->diversions;
    scope->diversions = first->next;
    first->end(first->object);
    (void)PetscObjectDereference(first->object);
    (void)PetscFree(first);
  }
}

Gathering *ActiveGatheringOf(const void *object) {
  Gathering *gathering = innermost ? innermost->gathering : NULL;
  return gathering && GatheringIsFor(gathering, object) ? gathering : NULL;
}

bool IsWithinOtherGathering(const void *object) {
  for (const GatherScope *scope = innermost; scope; scope = scope->outer)
    if (scope->gathering && !GatheringIsFor(scope->gathering, object)) return true;
  return false;
}

PetscErrorCode DiversionBegin(PetscObject object, DiversionEnd *end) {
  Diversion *diversion;
  PetscFunctionBegin;
  PetscCall(PetscNew(&diversion));
  *diversion = (Diversion){.object = object, .end = end, .next = innermost->diversions};
  innermost->diversions = diversion;
  PetscCall(PetscObjectReference(object));
  PetscFunctionReturn(PETSC_SUCCESS);
}
