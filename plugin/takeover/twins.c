#include "plugin/takeover/twins.h"

#include "plugin/vec/vec.h"

static PetscErrorCode StandIn(Twin *twin, Vec *slot, TwinPlace place) {
  const bool on_device = place == TWINS_ON_DEVICE;
  Vec v = *slot;
  PetscFunctionBegin;
  if (!v || place == TWINS_NONE || !(on_device ? VecIsStandard(v) : VecIsOpenCL(v)))
    PetscFunctionReturn(PETSC_SUCCESS);
  // A Vec shares its layout with its duplicates, so this holds on all ranks or on none.
  if (twin->twin && twin->twin->map != v->map) PetscCall(VecDestroy(&twin->twin));
  if (!twin->twin)
    PetscCall(VecCreateTwin(v, on_device ? TWIN_WITHOUT_ARRAY : TWIN_ON_HOST, &twin->twin));
  if (on_device) PetscCall(VecPlaceArray(twin->twin, VecStockArray(v)));
  twin->original = v;
  *slot = twin->twin;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinsEnter(Twins *twins, KSP ksp, TwinPlace place) {
  PetscFunctionBegin;
  PetscCall(StandIn(&twins->solution, &ksp->vec_sol, place));
  PetscCall(StandIn(&twins->rhs, &ksp->vec_rhs, place));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Show(const Twin *twin, Vec *slot, bool shows_original) {
  if (twin->original) *slot = shows_original ? twin->original : twin->twin;
}

void TwinsShowOriginals(const Twins *twins, KSP ksp, bool shows_originals) {
  Show(&twins->solution, &ksp->vec_sol, shows_originals);
  Show(&twins->rhs, &ksp->vec_rhs, shows_originals);
}

PetscErrorCode TwinsNoteNewSolution(const Twins *twins) {
  Vec x = twins->solution.original;
  return x ? PetscObjectStateIncrease((PetscObject)x) : PETSC_SUCCESS;
}

static PetscErrorCode StepDown(Twin *twin) {
  const bool shares_array = twin->original && VecIsOpenCL(twin->twin);
  twin->original = NULL;
  return shares_array ? VecResetArray(twin->twin) : PETSC_SUCCESS;
}

// Both step down whatever fails, or a later solve would be shown a Vec that it does not own.
PetscErrorCode TwinsLeave(Twins *twins, KSP ksp) {
  PetscFunctionBegin;
  TwinsShowOriginals(twins, ksp, true);
  const PetscErrorCode outcome = StepDown(&twins->solution);
  PetscCall(StepDown(&twins->rhs));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinsDestroy(Twins *twins) {
  PetscFunctionBegin;
  PetscCall(VecDestroy(&twins->solution.twin));
  PetscCall(VecDestroy(&twins->rhs.twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}
