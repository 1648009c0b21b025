// Setting, adding to and copying the entries of a Vec that an index set names.
#include "plugin/vec/bounds/bounds.h"
#include "plugin/vec/bounds/formula.h"
#include "plugin/vec/selection.h"

// A debugging build of PETSc may compare the arguments of VecISAXPY() and VecISCopy() between the
// ranks, so that none of them can call stock's function alone.
static bool MayStockSendMessages(Vec whole) {
  return PetscDefined(USE_DEBUG) && whole->map->size > 1;
}

// Does the work if the device can. It leaves to stock's function an empty set, a part as long as
// the whole, and a set with negative, repeated or foreign indices. Only the last may differ between
// ranks, and stock then sends no message and raises the same state.
static PetscErrorCode TryOnDevice(SelectionUse use, Vec whole, IS set, Vec part, PetscScalar a,
                                  bool *is_done) {
  const bool has_part = use != SELECTION_SET;
  Selection *selection;
  PetscInt total;
  PetscFunctionBegin;
  *is_done = false;
  if (!set || !ARE_ON_DEVICE(whole)) PetscFunctionReturn(PETSC_SUCCESS);
  if (has_part &&
      (!ARE_ON_DEVICE(part) || part->map->N == whole->map->N || MayStockSendMessages(whole)))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISGetSize(set, &total));
  if (total == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SelectionGet(whole, set, &selection));
  if (!selection->is_local) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecSetErrorIfLocked(use == SELECTION_GATHER ? part : whole, 1));
  PetscCall(SelectionApply(selection, use, whole, part, a));
  *is_done = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecISSet_OpenCL(Vec whole, IS set, PetscScalar a) {
  bool is_done;
  PetscFunctionBegin;
  PetscCall(TryOnDevice(SELECTION_SET, whole, set, NULL, a, &is_done));
  if (!is_done) PetscCall(VecISSet(whole, set, a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecISAXPY_OpenCL(Vec whole, IS set, PetscScalar a, Vec part) {
  bool is_done;
  PetscFunctionBegin;
  PetscCall(TryOnDevice(SELECTION_ADD, whole, set, part, a, &is_done));
  if (!is_done) PetscCall(VecISAXPY(whole, set, a, part));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecISCopy_OpenCL(Vec whole, IS set, ScatterMode mode, Vec part) {
  bool is_done = false;
  PetscFunctionBegin;
  if (mode == SCATTER_FORWARD || mode == SCATTER_REVERSE)
    PetscCall(TryOnDevice(mode == SCATTER_FORWARD ? SELECTION_SCATTER : SELECTION_GATHER, whole,
                          set, part, 0, &is_done));
  if (!is_done) PetscCall(VecISCopy(whole, set, mode, part));
  PetscFunctionReturn(PETSC_SUCCESS);
}
