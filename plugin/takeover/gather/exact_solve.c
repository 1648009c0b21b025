// An exact solve that stock repeats on every rank runs once, on the one leader. A small matrix gets
// a sparse factor and its inverse. One whose factorization stock has put off gets a dense LU.
#include "kernels/dense/dense_inverse.h"
#include "kernels/dense/dense_lu.h"
#include "plugin/mat/mat.h"
#include "plugin/petsc/attachment.h"
#include "plugin/takeover/gather/deferred_lu.h"
#include "plugin/takeover/gather/factor_twin.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/rule.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/vec/vec.h"

static const char exact_key[] = "petsc-opencl gathered exact solve";

typedef struct {
  uint64_t stamp;
  RuleOutcome outcome;
  FactorTwin sparse;
  ocl_dense_lu dense; // of the transpose, as the matrix is stored by rows
} ExactSolve;

static PetscErrorCode ExactSolveDestroy(void *data) {
  ExactSolve *self = data;
  ocl_dense_lu_release(&self->dense);
  const PetscErrorCode outcome = FactorTwinDestroy(&self->sparse);
  return outcome ? outcome : PetscFree(self);
}
COMPAT_DESTRUCTOR(DestroyExactSolve, ExactSolveDestroy)

static PetscErrorCode SolveDense(const ocl_dense_lu *lu, bool transposes, Vec b, Vec x) {
  SCOPED_OPERANDS(operands);
  ocl_span from, to;
  PetscFunctionBegin;
  PetscCall(VecOperandGet(b, OCL_READ, (PetscInt)lu->n, &operands[0]));
  PetscCall(VecOperandGet(x, OCL_WRITE, (PetscInt)lu->n, &operands[1]));
  PetscCallOpenCL(ocl_device_open(operands[0].vector, OCL_READ, &from));
  PetscCallOpenCL(ocl_device_open(operands[1].vector, OCL_WRITE, &to));
  PetscCallOpenCL(ocl_dense_lu_solve(lu, !transposes,
                                     ocl_dense_by_columns(from.buffer, from.offset, lu->n, 1),
                                     ocl_dense_by_columns(to.buffer, to.offset, lu->n, 1)));
  PetscCallOpenCL(ocl_device_close(operands[1].vector, OCL_WRITE));
  PetscCall(VecOperandsRestore(2, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock has no factor to compare with, so the residual is the test. A singular matrix fails it, and
// is left to stock and its shifts.
static PetscErrorCode SolvesExactly(Mat A, const ocl_dense_lu *lu, bool *does) {
  SCRATCH_VEC(b);
  SCRATCH_VEC(x);
  SCRATCH_VEC(residual);
  PetscReal size, error;
  PetscFunctionBegin;
  PetscCall(VecCreateNoise(A->rmap, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(VecDuplicate(b, &residual));
  PetscCall(SolveDense(lu, false, b, x));
  PetscCall(MatResidual(A, b, x, residual));
  PetscCall(VecNorm(b, NORM_2, &size));
  PetscCall(VecNorm(residual, NORM_2, &error));
  *does = !PetscIsInfOrNanReal(error) && error <= PETSC_SQRT_MACHINE_EPSILON * size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FactorDense(Mat A, ocl_dense_lu *lu, bool *is_good) {
  const ocl_csr *csr = NULL;
  bool is_singular = true;
  OCL_SCRATCH(dense);
  PetscFunctionBegin;
  *is_good = false;
  PetscCall(MatGetDeviceCSR(A, &csr));
  if (!csr || csr->rows * csr->rows * sizeof(PetscScalar) > ocl.device.largest_buffer)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallOpenCL(ocl_dense_expand(csr, &dense));
  PetscCallOpenCL(ocl_dense_lu_factor(lu, dense, csr->rows, &is_singular));
  if (!is_singular) PetscCall(SolvesExactly(A, lu, is_good));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The twin has the matrix's present values, so those must be the ones that stock has copied.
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
    PetscCall(is_deferred ? FactorDense(rows->twin, &self->dense, &is_good)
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
  PetscCall(AttachmentGet((PetscObject)pc, exact_key, &self));
  if (!self)
    PetscCall(AttachmentCreate((PetscObject)pc, exact_key, sizeof *self, DestroyExactSolve, &self));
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
  if (x) PetscCall(SolveDense(&self->dense, transposes, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PCRule exact_solve_rule = {.prepare = Prepare, .apply = Apply};
