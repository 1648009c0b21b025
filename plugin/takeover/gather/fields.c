#include "plugin/takeover/gather/fields.h"

#include "kernels/runtime/hash.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/index_sets.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/sources.h"
#include "plugin/vec/create.h"

#include <petsc/private/matimpl.h>

static const char fields_key[] = "petsc-opencl gathered fields";

static PetscErrorCode FieldsRelease(Fields *self) {
  PetscFunctionBegin;
  for (Field *field = self->of; field < self->of + self->count; field++) {
    PetscCall(GatheredRowsDestroy(&field->selection));
    PetscCall(VecDestroy(&field->rhs));
    PetscCall(VecDestroy(&field->solution));
  }
  PetscCall(VecDestroy(&self->residual));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyFields, FieldsRelease)

static PetscErrorCode CreateField(PC pc, PetscInt number, Mat block, Field *field) {
  IS indices;
  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetISByIndex(pc, number, &indices));
  PetscCall(GatheredSelectionCreate(ActiveGatheringOf(pc), indices, block->rmap, pc->pmat->rmap,
                                    &field->selection));
  PetscCall(VecCreateStandard(block->rmap, &field->rhs));
  PetscCall(VecDuplicate(field->rhs, &field->solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindOrCreate(PC pc, PetscInt count, const KSP solvers[], Fields **result) {
  uint64_t keys = OCL_HASH_SEED;
  Fields *self;
  IS indices;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PCFieldSplitGetISByIndex(pc, i, &indices));
    const uint64_t key = KeyOfField(indices, solvers[i]);
    keys = ocl_hash(keys, &key, sizeof key);
  }
  PetscCall(AttachmentGet((PetscObject)pc, fields_key, result));
  if (*result && (*result)->keys == keys) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentCreate((PetscObject)pc, fields_key,
                             sizeof *self + (size_t)count * sizeof(Field), DestroyFields, &self));
  self->count = count;
  for (PetscInt i = 0; i < count; i++)
    PetscCall(CreateField(pc, i, solvers[i]->pc->pmat, &self->of[i]));
  PetscCall(VecCreateStandard(pc->pmat->rmap, &self->residual));
  self->keys = keys;
  *result = self;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FieldsPrepare(PC pc, PetscInt count, const KSP solvers[], Fields **fields) {
  PetscFunctionBegin;
  *fields = NULL;
  for (PetscInt i = 0; i < count; i++)
    if (!ActiveGatheringOf(solvers[i])) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FindOrCreate(pc, count, solvers, fields));
  for (PetscInt i = 0; i < count; i++) (*fields)->of[i].solver = solvers[i];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FieldsGet(PC pc, const Fields **fields) {
  return AttachmentGet((PetscObject)pc, fields_key, fields);
}

PetscErrorCode FieldRestrict(const Field *field, Vec whole) {
  return GatheredRowsMultiply(&field->selection, false, whole, NULL, field->rhs);
}

PetscErrorCode FieldSolve(PC pc, const Field *field, bool transposes) {
  PetscFunctionBegin;
  PetscCall(
      (transposes ? KSPSolveTranspose : KSPSolve)(field->solver, field->rhs, field->solution));
  PetscCall(KSPCheckSolve(field->solver, pc, field->solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FieldAddSolution(const Field *field, Vec whole) {
  return GatheredRowsMultiply(&field->selection, true, field->solution, whole, whole);
}
