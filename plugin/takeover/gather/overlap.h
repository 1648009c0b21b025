// The way into ASM's overlapping subdomains and back, as two matrices that pick entries.
#ifndef PETSCOPENCL_GATHER_OVERLAP_H
#define PETSCOPENCL_GATHER_OVERLAP_H

#include "plugin/petsc/solver_internals.h"
#include "plugin/takeover/gather/rows.h"

// All zeros is no overlap.
typedef struct {
  GatheredRows restriction;
  GatheredRows prolongation; // is applied as its transpose
  Vec rhs, solution;         // of all the subdomains, one after the other
} Overlap;

// Collective. Builds it for a PCASM that is set up, whose subdomains have that layout together.
PetscErrorCode OverlapCreate(PC pc, PetscLayout layout, Overlap *overlap);

// Destroys what it holds, and leaves no overlap.
PetscErrorCode OverlapDestroy(Overlap *overlap);

#endif
