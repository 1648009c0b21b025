#include "plugin/takeover/null_space.h"

#include "plugin/petsc/attachment.h"
#include "plugin/residency/scope.h"
#include "plugin/vec/nest.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

static const char copies_key[] = "petsc-opencl null space";

typedef struct {
  uint64_t quiet_stretch; // in which they were filled
  PetscInt count;
  Vec vectors[];
} Copies;

static PetscErrorCode CopiesRelease(Copies *self) {
  PetscFunctionBegin;
  for (PetscInt i = 0; i < self->count; i++) PetscCall(VecDestroy(&self->vectors[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyCopies, CopiesRelease)

// A nest's duplicate has parts of the original's types.
static PetscErrorCode CreateCopy(Vec original, Vec *copy) {
  PetscFunctionBegin;
  if (VecIsNest(original)) PetscCall(VecDuplicate(original, copy));
  const VecParts from = VecPartsAt(&original);
  Vec *to = VecIsNest(original) ? VecPartsAt(copy).vecs : copy;
  for (PetscInt i = 0; i < from.count; i++) {
    PetscCall(VecDestroy(&to[i]));
    PetscCall(VecCreateTwin(from.vecs[i], TWIN_ON_DEVICE, &to[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillCopy(Vec original, Vec copy) {
  const VecParts from = VecPartsAt(&original), to = VecPartsAt(&copy);
  PetscFunctionBegin;
  for (PetscInt i = 0; i < from.count; i++)
    PetscCall(to.vecs[i]->ops->copy(from.vecs[i], to.vecs[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetCurrentCopies(MatNullSpace space, Copies **result) {
  const size_t bytes = sizeof(Copies) + (size_t)space->n * sizeof(Vec);
  Copies *self;
  PetscFunctionBegin;
  PetscCall(AttachmentGetOrCreate((PetscObject)space, copies_key, bytes, DestroyCopies, &self));
  self->count = space->n;
  for (PetscInt i = 0; self->quiet_stretch != QuietStretch() && i < space->n; i++) {
    if (!self->vectors[i]) PetscCall(CreateCopy(space->vecs[i], &self->vectors[i]));
    PetscCall(FillCopy(space->vecs[i], self->vectors[i]));
  }
  self->quiet_stretch = QuietStretch();
  *result = self;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A null space that an outer solve has given copies has no stock vectors now.
static PetscErrorCode Replace(MatNullSpace space, Replacement *replacement) {
  Copies *copies = NULL;
  PetscFunctionBegin;
  if (!space || space->n == 0) PetscFunctionReturn(PETSC_SUCCESS);
  for (PetscInt i = 0; i < space->n; i++)
    if (!VecSomePart(space->vecs[i], VecIsStandard) ||
        !VecEveryPart(space->vecs[i], VecIsStandardOrOurs))
      PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GetCurrentCopies(space, &copies));
  *replacement = (Replacement){.space = space, .originals = space->vecs};
  space->vecs = copies->vectors;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NullSpaceCopiesBegin(Mat A, NullSpaceCopies *copies) {
  PetscFunctionBegin;
  PetscCall(Replace(A->nullsp, &copies->of[0]));
  PetscCall(Replace(A->transnullsp, &copies->of[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void NullSpaceCopiesEnd(NullSpaceCopies *copies) {
  for (int i = 0; i < 2; i++)
    if (copies->of[i].space) copies->of[i].space->vecs = copies->of[i].originals;
  *copies = (NullSpaceCopies){0};
}
