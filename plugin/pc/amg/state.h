// What a PC of type amgopencl keeps beside its PCMG.
#ifndef PETSCOPENCL_AMG_STATE_H
#define PETSCOPENCL_AMG_STATE_H

#include "plugin/pc/amg/hierarchy.h"
#include "plugin/pc/amg/method.h"
#include "plugin/pc/amg/progress.h"
#include "plugin/petsc/solver_internals.h"

// What the aggregates and the patterns were made for.
typedef struct {
  MatVersions versions;
  PetscInt block, modes;
} Structure;

typedef struct {
  struct _PCOps mg; // PCMG's operations
  HierarchyRules rules;
  PetscBool reuses_aggregates;
  MatNullSpace rigid_body; // from PCSetCoordinates()
  Mat copy;                // of a matrix that does not work on the device
  Structure structure;
  Hierarchy hierarchy;
  bool has_cycled; // since the levels were last set up
  // What was chosen, and why.
  const Method *method;
  const char *built_for; // the reason for the latest aggregation, for -ksp_view
  bool is_hermitian;
  PetscReal reduction; // in the method's trial, if the matrix is not Hermitian
  Progress progress;
} AMG;

// The data of a PC of that type, which stays the PC's.
static inline AMG *AMGOf(PC pc) {
  return ((PC_MG *)pc->data)->innerctx;
}

#endif
