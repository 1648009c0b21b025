// The additive and multiplicative forms of PCFIELDSPLIT.
#include "plugin/takeover/gather/fields.h"
#include "plugin/takeover/gather/mat.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/rule.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"

#include <petsc/private/matimpl.h>

// Stock takes the residuals from copies of the matrix's rows, which it makes in its set-up. We take
// them from the matrix itself, so that must be as it was then.
static PetscErrorCode CanServe(PC pc, PCCompositeType type, bool *can) {
  PetscBool uses_operator;
  bool has_operator = false;
  PetscFunctionBegin;
  PetscCall(MatBlocksCanBeGathered(pc->pmat, can));
  if (type == PC_COMPOSITE_ADDITIVE) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatBlocksCanBeGathered(pc->mat, &has_operator));
  PetscCall(PCFieldSplitGetOffDiagUseAmat(pc, &uses_operator));
  *can = *can && has_operator && !(uses_operator && pc->mat != pc->pmat) &&
         (type == PC_COMPOSITE_MULTIPLICATIVE || type == PC_COMPOSITE_SYMMETRIC_MULTIPLICATIVE) &&
         COMPAT_STATE_AT_SET_UP(pc) == ((PetscObject)pc->pmat)->state;
  PetscCall(GroupEveryRank(&ActiveGatheringOf(pc)->group, can));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Prepare(PC pc, RuleOutcome *outcome) {
  SCRATCH_ARRAY(KSP, solvers);
  bool can_serve = false;
  PCCompositeType type;
  Fields *fields = NULL;
  PetscInt count;
  PetscFunctionBegin;
  *outcome = RULE_DECLINES;
  PetscCall(PCFieldSplitGetType(pc, &type));
  PetscCall(CanServe(pc, type, &can_serve));
  if (!can_serve) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCFieldSplitGetSubKSP(pc, &count, &solvers));
  PetscCall(FieldsPrepare(pc, count, solvers, &fields));
  PetscCall(MatDivert(pc->pmat));
  if (fields) *outcome = RULE_SERVES;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The symmetric form goes through the fields and back. The plain one is transposed by going
// backwards, and stock then multiplies by the operator.
static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  const Fields *self;
  PCCompositeType type;
  PetscFunctionBegin;
  PetscCall(FieldsGet(pc, &self));
  PetscCall(PCFieldSplitGetType(pc, &type));
  const PetscInt last = self->count - 1;
  const PetscInt steps = type == PC_COMPOSITE_SYMMETRIC_MULTIPLICATIVE ? 2 * last : last;
  const bool goes_backwards = transposes && type == PC_COMPOSITE_MULTIPLICATIVE;
  PetscCall(VecGather(y));
  PetscCall(VecSet(y, 0));
  for (PetscInt step = 0; step <= steps; step++) {
    const bool has_residual = step > 0 && type != PC_COMPOSITE_ADDITIVE;
    const PetscInt number = goes_backwards ? last - step : last - PetscAbsInt(last - step);
    if (has_residual) {
      PetscCall(transposes ? MatMultTranspose(pc->mat, y, self->residual)
                           : MatMult(pc->pmat, y, self->residual));
      PetscCall(VecAYPX(self->residual, -1, x));
    }
    PetscCall(FieldRestrict(&self->of[number], has_residual ? self->residual : x));
    PetscCall(FieldSolve(pc, &self->of[number], transposes));
    PetscCall(FieldAddSolution(&self->of[number], y));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PCRule field_sweeps_rule = {.prepare = Prepare, .apply = Apply};
