#include "plugin/takeover/eigen/basis.h"

#include "plugin/takeover/eigen/column_mat.h"
#include "plugin/takeover/gather/vec.h"

// The list is the first field of the type's data. The constraints come before column 0.
static Vec *ColumnsOf(BV basis) {
  return *(Vec **)basis->data + basis->nc;
}

PetscErrorCode BasisForEachColumn(BV basis, PetscErrorCode (*action)(Vec)) {
  PetscFunctionBegin;
  for (PetscInt j = -basis->nc; basis->data && j < basis->m; j++)
    PetscCall(action(ColumnsOf(basis)[j]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Combine(BV basis, const PetscScalar factors[], PetscInt step, PetscInt first,
                              PetscInt end, Vec results[]) {
  Vec *columns = ColumnsOf(basis);
  PetscFunctionBegin;
  for (PetscInt j = first; j < end; j++) {
    PetscCall(VecSet(results[j - first], 0));
    PetscCall(VecMAXPY(results[j - first], basis->k - basis->l,
                       factors + (size_t)j * (size_t)step + basis->l, columns + basis->l));
  }
  for (PetscInt j = first; j < end; j++) PetscCall(VecCopy(results[j - first], columns[j]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Replaces the columns from `first` to `end` by those of the product with Q, as in a restart.
static PetscErrorCode BVMultInPlace_ByVecs(BV basis, Mat Q, PetscInt first, PetscInt end) {
  const PetscScalar *factors;
  PetscInt step;
  Vec *results;
  PetscFunctionBegin;
  if (end <= first) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatDenseGetLDA(Q, &step));
  PetscCall(VecDuplicateVecs(ColumnsOf(basis)[first], end - first, &results));
  PetscErrorCode outcome = MatDenseGetArrayRead(Q, &factors);
  if (!outcome) {
    outcome = Combine(basis, factors, step, first, end, results);
    PetscCall(MatDenseRestoreArrayRead(Q, &factors));
  }
  PetscCall(VecDestroyVecs(end - first, &results));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BVGetMat_Columns(BV basis, Mat *A) {
  PetscFunctionBegin;
  PetscCall(MatDestroy(&basis->Aget));
  PetscCall(ColumnMatCreate(ColumnsOf(basis)[0], basis->k - basis->l, ColumnsOf(basis) + basis->l,
                            &basis->Aget));
  *A = basis->Aget;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BVRestoreMat_Columns(BV basis, Mat *A) {
  PetscFunctionBegin;
  *A = NULL;
  PetscCall(MatDestroy(&basis->Aget));
  PetscCall(PetscObjectStateIncrease((PetscObject)basis));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void BasisLendColumns(BV basis) {
  basis->ops->getmat = BVGetMat_Columns;
  basis->ops->restoremat = BVRestoreMat_Columns;
}

static void InstallOperations(BV basis);

// Stock's function only passes on its choice of BVMultInPlace().
static PetscErrorCode BVDuplicate_ByVecs(BV basis, BV copy) {
  InstallOperations(copy);
  if (basis->ops->getmat == BVGetMat_Columns) BasisLendColumns(copy);
  return BasisForEachColumn(copy, VecGather);
}

static void InstallOperations(BV basis) {
  basis->ops->multinplace = BVMultInPlace_ByVecs;
  basis->ops->duplicate = BVDuplicate_ByVecs;
}

static PetscErrorCode CopyColumns(BV basis, BV twin, PetscInt end, bool to_twin) {
  Vec column;
  PetscFunctionBegin;
  for (PetscInt j = -basis->nc; j < end; j++) {
    PetscCall(SLEPC(BVGetColumn)(basis, j, &column));
    const PetscErrorCode outcome =
        to_twin ? VecCopy(column, ColumnsOf(twin)[j]) : VecCopy(ColumnsOf(twin)[j], column);
    PetscCall(SLEPC(BVRestoreColumn)(basis, j, &column));
    PetscCall(outcome);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The two share one random sequence, so that a second solve starts as stock's does.
static PetscErrorCode CopySettings(BV basis, BV twin) {
  PetscRandom sequence;
  PetscFunctionBegin;
  PetscCall(SLEPC(BVSetNumConstraints)(twin, basis->nc));
  PetscCall(SLEPC(BVSetMatrix)(twin, basis->matrix, basis->indef));
  PetscCall(SLEPC(BVGetRandomContext)(basis, &sequence));
  PetscCall(PetscObjectReference((PetscObject)sequence));
  twin->rand = sequence;
  twin->rrandom = basis->rrandom;
  twin->orthog_type = basis->orthog_type;
  twin->orthog_ref = basis->orthog_ref;
  twin->orthog_eta = basis->orthog_eta;
  twin->orthog_block = basis->orthog_block;
  twin->deftol = basis->deftol;
  twin->l = basis->l;
  twin->k = basis->k;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BasisCreateTwin(BV basis, Vec model, PetscInt filled, BV *twin) {
  PetscFunctionBegin;
  PetscCall(SLEPC(BVCreate)(PetscObjectComm((PetscObject)basis), twin));
  PetscCall(SLEPC(BVSetType)(*twin, BVVECS));
  PetscCall(SLEPC(BVSetSizesFromVec)(*twin, model, basis->nc + basis->m));
  InstallOperations(*twin);
  PetscCall(CopySettings(basis, *twin));
  PetscCall(CopyColumns(basis, *twin, filled, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Newer solvers enlarge their basis as they go.
PetscErrorCode BasisTakeColumns(BV basis, BV twin) {
  PetscFunctionBegin;
  if (basis->m != twin->m) PetscCall(SLEPC(BVResize)(basis, twin->m, PETSC_FALSE));
  PetscCall(CopyColumns(basis, twin, twin->m, false));
  basis->l = twin->l;
  basis->k = twin->k;
  PetscFunctionReturn(PETSC_SUCCESS);
}
