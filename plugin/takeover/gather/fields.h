// The fields of a PCFIELDSPLIT. Stock scatters to them through host arrays, so we pick their
// entries with matrices instead. Their solvers are the program's own.
#ifndef PETSCOPENCL_GATHER_FIELDS_H
#define PETSCOPENCL_GATHER_FIELDS_H

#include "plugin/petsc/solver_internals.h"
#include "plugin/takeover/gather/rows.h"

typedef struct {
  KSP solver; // the PC's
  GatheredRows selection;
  Vec rhs, solution;
} Field;

typedef struct {
  uint64_t keys; // a hash of KeyOfField() for each field that the rest was made for
  Vec residual;
  PetscInt count;
  Field of[];
} Fields;

// Collective. Builds or updates the fields for the PC's first `count` solvers. They stay the PC's,
// and are NULL if some solver has other ranks than the PC.
PetscErrorCode FieldsPrepare(PC pc, PetscInt count, const KSP solvers[], Fields **fields);

// The fields that were prepared last.
PetscErrorCode FieldsGet(PC pc, const Fields **fields);

// The rest are collective. This sets the field's right-hand side to its part of a whole vector.
PetscErrorCode FieldRestrict(const Field *field, Vec whole);

// Finds the field's solution, and marks the PC as failed if that fails.
PetscErrorCode FieldSolve(PC pc, const Field *field, bool transposes);

// Adds the field's solution to its part of a whole vector.
PetscErrorCode FieldAddSolution(const Field *field, Vec whole);

#endif
