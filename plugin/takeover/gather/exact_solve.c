// An exact solve that stock repeats on every rank runs once, on the one leader. A small matrix gets
// a sparse factor and its inverse. One whose factorization stock has put off gets a dense LU.
#include "plugin/factor/dense_of_sparse.h"
#include "plugin/petsc/attachment.h"
#include "plugin/takeover/gather/deferred_lu.h"
#include "plugin/takeover/gather/factor_twin.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/rule.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"

#include <petsc/private/matimpl.h>

static const char exact_key[] = "petsc-opencl gathered exact solve";

typedef struct {
  uint64_t stamp;
  RuleOutcome outcome;
  FactorTwin sparse;
  ocl_dense_lu dense;
} ExactSolve;

static PetscErrorCode ExactSolveRelease(ExactSolve *self) {
  ocl_dense_lu_release(&self->dense);
  return FactorTwinDestroy(&self->sparse);
}
ATTACHMENT_DESTRUCTOR(DestroyExactSolve, ExactSolveRelease)

// The leader factors the matrix as it is now, so that must be as it was at the PC's set-up. A dense
// LU has no trial, which would make stock compute the factor that it has put off.
static PetscErrorCode Renew(PC pc, PC inner, FactorKind kind, ExactSolve *self) {
  const Group *group = &ActiveGatheringOf(pc)->group;
  bool is_good = false, is_deferred = false;
  const GatheredRows *rows = NULL;
  PetscFunctionBegin;
  self->outcome = RULE_DECLINES;
  ocl_dense_lu_release(&self->dense);
  PetscCall(PCLUIsDeferred(inner, &is_deferred));
  PetscCall(GroupEveryRank(group, &is_deferred));
  PetscCall(MatCanBeGathered(pc->pmat, &is_good));
  is_good = is_good && (is_deferred || pc->pmat->rmap->N <= MOST_ROWS_OF_COMPLETE_FACTOR) &&
            COMPAT_STATE_AT_SET_UP(pc) == ((PetscObject)pc->pmat)->state;
  PetscCall(GroupEveryRank(group, &is_good));
  if (is_good) PetscCall(MatGetGatheredRows(pc->pmat, PART_WHOLE, &rows));
  if (!rows) PetscFunctionReturn(PETSC_SUCCESS);
  if (rows->twin)
    PetscCall(is_deferred ? DenseFactorSparse(rows->twin, &self->dense, &is_good)
                          : FactorTwinUpdate(&self->sparse, rows->twin, kind, &is_good));
  PetscCall(GroupEveryRank(group, &is_good));
  if (is_good) self->outcome = is_deferred ? RULE_SERVES : RULE_NEEDS_TRIAL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Prepare(PC pc, RuleOutcome *outcome) {
  enum { IS_OTHER, IS_NEW, FINDINGS };
  const Group *group = &ActiveGatheringOf(pc)->group;
  uint64_t stamp = 0;
  ExactSolve *self;
  FactorKind kind;
  KSP inner;
  PetscFunctionBegin;
  *outcome = RULE_DECLINES;
  if (group->count > 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(
      AttachmentGetOrCreate((PetscObject)pc, exact_key, sizeof *self, DestroyExactSolve, &self));
  PetscCall(PCRedundantGetKSP(pc, &inner));
  PetscCall(KSPGetFactorKind(inner, &kind, &stamp));
  int found[FINDINGS] = {[IS_OTHER] = !FactorKindIsComplete(kind), [IS_NEW] = stamp != self->stamp};
  PetscCall(GroupMaximum(group, FINDINGS, found));
  if (found[IS_OTHER]) PetscFunctionReturn(PETSC_SUCCESS);
  if (found[IS_NEW]) {
    self->stamp = 0;
    PetscCall(Renew(pc, inner->pc, kind, self));
    self->stamp = stamp;
  }
  const bool is_untried = found[IS_NEW] && self->outcome == RULE_NEEDS_TRIAL;
  *outcome = is_untried ? RULE_NEEDS_NEW_TRIAL : self->outcome;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  const ExactSolve *self;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, exact_key, &self));
  if (self->outcome == RULE_NEEDS_TRIAL) {
    PetscCall(FactorTwinSolve(&self->sparse, transposes, x, y));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(VecGetTwin(x, OCL_READ, &x));
  PetscCall(VecGetTwin(y, OCL_WRITE, &y));
  if (x) PetscCall(DenseSolve(&self->dense, transposes, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PCRule exact_solve_rule = {.prepare = Prepare, .apply = Apply};
