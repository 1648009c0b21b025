// PCPBJACOBI runs as a PC of the same type on the leaders.
#include "plugin/petsc/attachment.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/rule.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"

static const char twin_key[] = "petsc-opencl gathered point blocks";

typedef struct {
  PC twin;
  // What the program's PC was last set up for.
  PetscObjectId matrix;
  PetscObjectState state;
} PointBlocks;

static PetscErrorCode PointBlocksRelease(PointBlocks *self) {
  return PCDestroy(&self->twin);
}
ATTACHMENT_DESTRUCTOR(DestroyPointBlocks, PointBlocksRelease)

static PetscErrorCode SetUpTwin(PC pc, Mat matrix, PC *twin) {
  PetscInt size;
  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(pc->pmat, &size));
  PetscCall(MatSetBlockSize(matrix, size));
  PetscCall(PCDestroy(twin));
  PetscCall(PCCreate(PetscObjectComm((PetscObject)matrix), twin));
  PetscCall(PCSetType(*twin, PCPBJACOBI));
  PetscCall(PCSetOperators(*twin, matrix, matrix));
  PetscCall(PCSetUp(*twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Prepare(PC pc, RuleOutcome *outcome) {
  const PetscObjectId id = ((PetscObject)pc->pmat)->id;
  const GatheredRows *rows = NULL;
  bool can_be_gathered = false;
  PointBlocks *self;
  PetscFunctionBegin;
  PetscCall(
      AttachmentGetOrCreate((PetscObject)pc, twin_key, sizeof *self, DestroyPointBlocks, &self));
  bool is_current = self->matrix == id && self->state == COMPAT_STATE_AT_SET_UP(pc);
  PetscCall(GroupEveryRank(&ActiveGatheringOf(pc)->group, &is_current));
  *outcome = is_current ? RULE_NEEDS_TRIAL : RULE_DECLINES;
  if (is_current) PetscFunctionReturn(PETSC_SUCCESS);
  self->matrix = 0;
  PetscCall(MatCanBeGathered(pc->pmat, &can_be_gathered));
  if (can_be_gathered) PetscCall(MatGetGatheredRows(pc->pmat, PART_WHOLE, &rows));
  if (!rows) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GatheredRowsFetch(rows));
  if (rows->twin) PetscCall(SetUpTwin(pc, rows->twin, &self->twin));
  self->matrix = id;
  self->state = COMPAT_STATE_AT_SET_UP(pc);
  *outcome = RULE_NEEDS_NEW_TRIAL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Past PCApply(), which would set the twin up again for new values that a reused PC ignores.
static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  const PointBlocks *self;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, twin_key, &self));
  PetscCall(VecGetTwin(x, OCL_READ, &x));
  PetscCall(VecGetTwin(y, OCL_WRITE, &y));
  PC twin = self->twin;
  if (twin) PetscCall((transposes ? twin->ops->applytranspose : twin->ops->apply)(twin, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PCRule point_blocks_rule = {.prepare = Prepare, .apply = Apply};
