// A gathered stretch: a quiet stretch in which a communicator's work runs on its leaders.
#ifndef PETSCOPENCL_GATHER_STRETCH_H
#define PETSCOPENCL_GATHER_STRETCH_H

#include "plugin/residency/scope.h"
#include "plugin/takeover/gather/scope.h"

// It lives on the caller's stack. Only stretch.c uses its fields.
typedef struct {
  SolveScope quiet;
  GatherScope scope;
} GatheredStretch;

// Collective. Begins a stretch, in which none of the program's code may run. GatheredStretchEnd()
// must follow, also if this fails.
PetscErrorCode GatheredStretchBegin(GatheredStretch *stretch, Gathering *gathering);

// Ends it, after work that had that outcome, and returns the first error. The caller has brought
// home the Vecs that the program can see. It sends no message.
PetscErrorCode GatheredStretchEnd(GatheredStretch *stretch, PetscErrorCode outcome);

#endif
