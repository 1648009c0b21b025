// A KSP projects every iterate, which would upload a null space's host vectors each time. PETSc
// keeps them locked, so one copy serves for good.
#include "plugin/takeover/null_space.h"

#include "plugin/petsc/attachment.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

static const char copies_key[] = "petsc-opencl null space";

typedef struct {
  PetscInt count;
  Vec *copies, *originals;
  int depth;
} Copies;

static PetscErrorCode CopiesDestroy(void *data) {
  Copies *self = data;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < self->count; i++) PetscCall(VecDestroy(&self->copies[i]));
  PetscCall(PetscFree(self->copies));
  PetscCall(PetscFree(self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Update(MatNullSpace space, Copies **self) {
  PetscFunctionBegin;
  if (!*self) {
    PetscCall(PetscNew(self));
    PetscCall(PetscCalloc1(space->n, &(*self)->copies));
    PetscCall(AttachmentSet((PetscObject)space, copies_key, *self, CopiesDestroy));
  }
  for (PetscInt i = (*self)->count; i < space->n; i = ++(*self)->count) {
    PetscCall(VecCreateTwin(space->vecs[i], true, &(*self)->copies[i]));
    PetscCall(VecCopy(space->vecs[i], (*self)->copies[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Show(MatNullSpace space, bool begins) {
  Copies *self;
  PetscBool is_stock = PETSC_FALSE;
  PetscFunctionBegin;
  if (!space || space->n == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentGet((PetscObject)space, copies_key, &self));
  if (self && self->depth > 0) {
    self->depth += begins ? 1 : -1;
    if (self->depth == 0) space->vecs = self->originals;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (begins && !VecIsOpenCL(space->vecs[0]))
    PetscCall(
        PetscObjectTypeCompareAny((PetscObject)space->vecs[0], &is_stock, VECSEQ, VECMPI, ""));
  if (!is_stock) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Update(space, &self));
  self->originals = space->vecs;
  space->vecs = self->copies;
  self->depth = 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatShowNullSpacesOnDevice(Mat A, bool begins) {
  PetscFunctionBegin;
  PetscCall(Show(A->nullsp, begins));
  PetscCall(Show(A->transnullsp, begins));
  PetscFunctionReturn(PETSC_SUCCESS);
}
