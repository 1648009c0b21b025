#include "plugin/takeover/gather/factor_twin.h"

#include "plugin/petsc/names.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/mat_store.h"
#include "plugin/residency/placement.h"
#include "plugin/takeover/gather/vec.h"

#include <petsc/private/matimpl.h>

PetscErrorCode PCGetFactorKind(PC pc, FactorKind *kind, uint64_t *stamp) {
  const bool is_incomplete = IsOfType(pc, "ilu icc");
  MatSolverType package;
  PetscInt levels = 0;
  Mat factor;
  PetscFunctionBegin;
  *kind = (FactorKind){.type = MAT_FACTOR_NONE};
  if (!IsOfType(pc, "ilu icc lu cholesky") || !pc->setupcalled || pc->failedreason ||
      pc->pmat->factortype)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCFactorGetMatSolverType(pc, &package));
  if (!IsAmong(package, MATSOLVERPETSC) || !IsOfType(pc->pmat, "seqaij seqbaij seqsbaij"))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCFactorGetMatrix(pc, &factor));
  if (is_incomplete) PetscCall(PCFactorGetLevels(pc, &levels));
  // Stock's numeric phase may call an incomplete factor a complete one.
  const bool is_lu = factor->factortype == MAT_FACTOR_LU || factor->factortype == MAT_FACTOR_ILU;
  if (is_incomplete)
    *kind = (FactorKind){.type = is_lu ? MAT_FACTOR_ILU : MAT_FACTOR_ICC, .levels = (int)levels};
  else
    *kind = (FactorKind){.type = is_lu ? MAT_FACTOR_LU : MAT_FACTOR_CHOLESKY};
  *stamp = ((uint64_t)((PetscObject)factor)->id << 32) + (uint64_t)((PetscObject)factor)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPGetFactorKind(KSP ksp, FactorKind *kind, uint64_t *stamp) {
  bool is_plain = false;
  PetscFunctionBegin;
  *kind = (FactorKind){.type = MAT_FACTOR_NONE};
  PetscCall(KSPOnlyAppliesItsPC(ksp, &is_plain));
  if (is_plain) PetscCall(PCGetFactorKind(ksp->pc, kind, stamp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsSymmetric(FactorKind kind) {
  return kind.type == MAT_FACTOR_ICC || kind.type == MAT_FACTOR_CHOLESKY;
}

// The order of the unknowns does not change a complete factor's solution.
static PetscErrorCode FactorSymbolically(Mat F, Mat A, FactorKind kind, const MatFactorInfo *info) {
  IS rows, columns;
  PetscErrorCode outcome;
  PetscFunctionBegin;
  if (kind.type == MAT_FACTOR_LU) {
    PetscCall(MatStoreGetHost(A, OCL_READ));
    PetscCall(MatGetOrdering(A, MATORDERINGND, &rows, &columns));
  } else {
    PetscCall(ISCreateStride(PETSC_COMM_SELF, A->rmap->n, 0, 1, &rows));
    PetscCall(ISSetPermutation(rows));
    PetscCall(ISSetIdentity(rows));
    PetscCall(PetscObjectReference((PetscObject)rows));
    columns = rows;
  }
  if (IsSymmetric(kind))
    outcome = (FactorKindIsComplete(kind) ? MatCholeskyFactorSymbolic
                                          : MatICCFactorSymbolic)(F, A, rows, info);
  else
    outcome = (FactorKindIsComplete(kind) ? MatLUFactorSymbolic
                                          : MatILUFactorSymbolic)(F, A, rows, columns, info);
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FactorTwinUpdate(FactorTwin *self, Mat matrix, FactorKind kind, bool *is_good) {
  const PetscObjectId id = ((PetscObject)matrix)->id;
  MatFactorInfo info;
  PLACEMENT_SCOPE(PLACE_WITH_HIERARCHY); // where a small complete factor gets its inverse
  PetscFunctionBegin;
  *is_good = true;
  if (matrix->rmap->n == 0) PetscFunctionReturn(FactorTwinDestroy(self));
  PetscCall(MatFactorInfoInitialize(&info));
  info.levels = (PetscReal)kind.levels;
  info.fill = FactorKindIsComplete(kind) ? 5 : (PetscReal)(1 + kind.levels);
  if (self->matrix != id || self->kind.type != kind.type || self->kind.levels != kind.levels) {
    PetscCall(FactorTwinDestroy(self));
    PetscCall(MatGetFactor(matrix, MATSOLVEROPENCL, (MatFactorType)kind.type, &self->factor));
    PetscCall(FactorSymbolically(self->factor, matrix, kind, &info));
    self->matrix = id;
    self->kind = kind;
  }
  PetscCall(MatFactorClearError(self->factor));
  PetscCall((IsSymmetric(kind) ? MatCholeskyFactorNumeric : MatLUFactorNumeric)(self->factor,
                                                                                matrix, &info));
  *is_good = !self->factor->factorerrortype;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Past MatSolve(), which would refuse a sequential factor for a Vec of all the leaders.
PetscErrorCode FactorTwinSolve(const FactorTwin *self, bool transposes, Vec b, Vec x) {
  Mat F = self->factor;
  PetscFunctionBegin;
  PetscCall(VecGetTwin(b, OCL_READ, &b));
  PetscCall(VecGetTwin(x, OCL_WRITE, &x));
  if (F) PetscCall((transposes ? F->ops->solvetranspose : F->ops->solve)(F, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FactorTwinDestroy(FactorTwin *self) {
  self->matrix = 0;
  return MatDestroy(&self->factor);
}
