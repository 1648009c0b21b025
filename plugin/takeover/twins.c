#include "plugin/takeover/twins.h"

#include "plugin/petsc/nest_internals.h"
#include "plugin/vec/vec.h"

#define EACH_TWIN(twin, list)                                                                      \
  for (Twin *twin = (list).of; twin && twin < (list).of + (list).count; twin++)

static PetscErrorCode ListDestroy(TwinList *list) {
  PetscFunctionBegin;
  EACH_TWIN(twin, *list) PetscCall(VecDestroy(&twin->twin));
  list->count = 0;
  PetscCall(PetscFree(list->of));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StandIn(Twin *twin, Vec *slot, TwinPlace place) {
  const bool on_device = place == TWINS_ON_DEVICE;
  Vec v = *slot;
  PetscFunctionBegin;
  if (!(on_device ? VecIsStandard(v) : VecIsOpenCL(v))) PetscFunctionReturn(PETSC_SUCCESS);
  // A Vec shares its layout with its duplicates, so this holds on all ranks or on none.
  if (twin->twin && twin->twin->map != v->map) PetscCall(VecDestroy(&twin->twin));
  if (!twin->twin)
    PetscCall(VecCreateTwin(v, on_device ? TWIN_WITHOUT_ARRAY : TWIN_ON_HOST, &twin->twin));
  if (on_device) PetscCall(VecPlaceArray(twin->twin, VecStockArray(v)));
  twin->original = v;
  twin->slot = slot;
  *slot = twin->twin;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StandInForParts(TwinList *list, Vec *slot, TwinPlace place) {
  const VecParts parts = VecPartsAt(slot);
  PetscFunctionBegin;
  if (parts.count > list->count) {
    PetscCall(ListDestroy(list));
    PetscCall(PetscCalloc1(parts.count, &list->of));
    list->count = parts.count;
  }
  for (PetscInt i = 0; i < parts.count; i++)
    PetscCall(StandIn(&list->of[i], &parts.vecs[i], place));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinsEnter(Twins *twins, KSP ksp, TwinPlace place) {
  PetscFunctionBegin;
  if (place == TWINS_NONE) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(StandInForParts(&twins->solution, &ksp->vec_sol, place));
  PetscCall(StandInForParts(&twins->rhs, &ksp->vec_rhs, place));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Show(TwinList list, bool shows_originals) {
  EACH_TWIN(twin, list) {
    if (!twin->original) continue;
    *twin->slot = shows_originals ? twin->original : twin->twin;
    twin->state = ((PetscObject)twin->original)->state;
  }
}

void TwinsShowOriginals(Twins *twins) {
  Show(twins->solution, true);
  Show(twins->rhs, true);
}

PetscErrorCode TwinsHideOriginals(Twins *twins) {
  PetscFunctionBegin;
  EACH_TWIN(x, twins->solution) {
    if (x->original && ((PetscObject)x->original)->state != x->state)
      PetscCall(PetscObjectStateIncrease((PetscObject)x->twin));
  }
  Show(twins->solution, false);
  Show(twins->rhs, false);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinsNoteNewSolution(const Twins *twins) {
  PetscFunctionBegin;
  EACH_TWIN(x, twins->solution) {
    if (x->original) PetscCall(PetscObjectStateIncrease((PetscObject)x->original));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// All step down whatever fails, or a later solve would be shown a Vec that it does not own.
static PetscErrorCode StepDown(TwinList list, PetscErrorCode outcome) {
  EACH_TWIN(twin, list) {
    const bool shares_array = twin->original && VecIsOpenCL(twin->twin);
    const PetscErrorCode of_reset = shares_array ? VecResetArray(twin->twin) : PETSC_SUCCESS;
    twin->original = NULL;
    if (!outcome) outcome = of_reset;
  }
  return outcome;
}

PetscErrorCode TwinsLeave(Twins *twins) {
  TwinsShowOriginals(twins);
  return StepDown(twins->rhs, StepDown(twins->solution, PETSC_SUCCESS));
}

PetscErrorCode TwinsDestroy(Twins *twins) {
  PetscFunctionBegin;
  PetscCall(ListDestroy(&twins->solution));
  PetscCall(ListDestroy(&twins->rhs));
  PetscFunctionReturn(PETSC_SUCCESS);
}
