#include "plugin/takeover/twins.h"

#include "plugin/vec/vec.h"

#include <petsc/private/vecimpl.h>

static PetscErrorCode NeedsTwin(Vec v, TwinPlace place, PetscBool *needs) {
  bool is_tied;
  PetscFunctionBegin;
  *needs = PETSC_FALSE;
  if (!v || place == TWINS_NONE) PetscFunctionReturn(PETSC_SUCCESS);
  if (VecIsOpenCL(v)) {
    PetscCall(VecHasPlacedArray(v, &is_tied));
    *needs = place == TWINS_ON_HOST || is_tied ? PETSC_TRUE : PETSC_FALSE;
  } else if (place == TWINS_ON_DEVICE) {
    PetscCall(PetscObjectTypeCompareAny((PetscObject)v, needs, VECSEQ, VECMPI, ""));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StandIn(Twin *twin, Vec *slot, TwinPlace place) {
  PetscBool needs;
  PetscFunctionBegin;
  PetscCall(NeedsTwin(*slot, place, &needs));
  if (!needs) PetscFunctionReturn(PETSC_SUCCESS);
  // A Vec shares its layout with its duplicates, so this holds on all ranks or on none.
  if (twin->twin && twin->twin->map != (*slot)->map) PetscCall(VecDestroy(&twin->twin));
  if (!twin->twin) PetscCall(VecCreateTwin(*slot, place == TWINS_ON_DEVICE, &twin->twin));
  twin->original = *slot;
  *slot = twin->twin;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinsEnter(Twins *twins, KSP ksp, TwinPlace place) {
  PetscFunctionBegin;
  PetscCall(StandIn(&twins->solution, &ksp->vec_sol, place));
  PetscCall(StandIn(&twins->rhs, &ksp->vec_rhs, place));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Show(const Twin *twin, Vec *slot, bool original) {
  if (twin->original) *slot = original ? twin->original : twin->twin;
}

void TwinsShowOriginals(const Twins *twins, KSP ksp, bool originals) {
  Show(&twins->solution, &ksp->vec_sol, originals);
  Show(&twins->rhs, &ksp->vec_rhs, originals);
}

void TwinsLeave(Twins *twins, KSP ksp) {
  TwinsShowOriginals(twins, ksp, true);
  twins->solution.original = twins->rhs.original = NULL;
}

// By our operation, whichever of the two is ours: the stock one would fetch the target first.
// A null source stands for zeros.
static PetscErrorCode Copy(Twin *twin, Vec from, Vec to) {
  PetscFunctionBegin;
  PetscCall(from ? (VecIsOpenCL(from) ? from : to)->ops->copy(from, to) : VecSet(to, 0));
  twin->state_when_equal = ((PetscObject)twin->twin)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinCopyIn(Twin *twin, bool is_zero) {
  PetscFunctionBegin;
  if (twin->original) PetscCall(Copy(twin, is_zero ? NULL : twin->original, twin->twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinCopyOut(Twin *twin) {
  PetscFunctionBegin;
  if (twin->original && twin->state_when_equal != ((PetscObject)twin->twin)->state)
    PetscCall(Copy(twin, twin->twin, twin->original));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinsDestroy(Twins *twins) {
  PetscFunctionBegin;
  PetscCall(VecDestroy(&twins->solution.twin));
  PetscCall(VecDestroy(&twins->rhs.twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}
