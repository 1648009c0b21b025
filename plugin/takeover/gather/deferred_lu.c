#include "plugin/takeover/gather/deferred_lu.h"

#include "plugin/petsc/attachment.h"
#include "plugin/residency/gathering.h"

#include <petsc/private/matimpl.h>

static const char redundant_key[] = "petsc-opencl redundant solver";
static const char deferral_key[] = "petsc-opencl deferred LU";

// No factor of fewer rows costs enough, by the rule below. A dense LU of the larger order takes
// 2 GB, and a quarter of a second on an H100.
enum { LEAST_DENSE_ROWS = 464, MOST_DENSE_ROWS = 16384 };

// The sparse factor must have one entry in this many of the dense one's, and cost that many flops.
enum { LEAST_DENSITY = 64 };
static const double least_flops = 1e8;

typedef struct {
  PC pc; // which owns the factor
  struct _MatOps stock;
  bool is_pending;
  MatFactorInfo info;
} Deferral;

static PetscErrorCode (*stock_set_up_redundant)(PC), (*stock_set_up_lu)(PC);

static Deferral *DeferralOf(Mat F) {
  return AttachmentOf(F, deferral_key);
}

static PetscErrorCode MatLUFactorNumeric_Deferred(Mat F, Mat A, const MatFactorInfo *info);

// The PC's matrix is a copy that only its next set-up changes.
static PetscErrorCode CatchUp(Mat F) {
  Deferral *deferral = DeferralOf(F);
  PetscFunctionBegin;
  *F->ops = deferral->stock;
  deferral->is_pending = false;
  PetscCall(F->ops->lufactornumeric(F, deferral->pc->pmat, &deferral->info));
  deferral->stock = *F->ops;
  F->ops->lufactornumeric = MatLUFactorNumeric_Deferred;
  if (F->factorerrortype) deferral->pc->failedreason = (PCFailedReason)F->factorerrortype;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSolve_Deferred(Mat F, Vec b, Vec x) {
  const PetscErrorCode outcome = CatchUp(F);
  return outcome ? outcome : MatSolve(F, b, x);
}

static PetscErrorCode MatSolveTranspose_Deferred(Mat F, Vec b, Vec x) {
  const PetscErrorCode outcome = CatchUp(F);
  return outcome ? outcome : MatSolveTranspose(F, b, x);
}

static PetscErrorCode MatMatSolve_Deferred(Mat F, Mat B, Mat X) {
  const PetscErrorCode outcome = CatchUp(F);
  return outcome ? outcome : MatMatSolve(F, B, X);
}

static PetscErrorCode MatGetDiagonal_Deferred(Mat F, Vec diagonal) {
  const PetscErrorCode outcome = CatchUp(F);
  return outcome ? outcome : MatGetDiagonal(F, diagonal);
}

// PETSc makes the other solves from these.
static PetscErrorCode MatLUFactorNumeric_Deferred(Mat F, PETSC_UNUSED Mat A,
                                                  const MatFactorInfo *info) {
  Deferral *deferral = DeferralOf(F);
  deferral->is_pending = true;
  deferral->info = *info;
  F->ops->solve = MatSolve_Deferred;
  F->ops->solvetranspose = MatSolveTranspose_Deferred;
  F->ops->matsolve = MatMatSolve_Deferred;
  F->ops->getdiagonal = MatGetDiagonal_Deferred;
  F->ops->solveadd = F->ops->solvetransposeadd = NULL;
  F->ops->matsolvetranspose = NULL;
  F->ops->forwardsolve = F->ops->backwardsolve = NULL;
  F->assembled = F->preallocated = PETSC_TRUE;
  return PETSC_SUCCESS;
}

// Rows of equal length would cost the square of the entries over the rows, and others cost more.
static PetscErrorCode MatLUFactorSymbolic_Deferring(Mat F, Mat A, IS rows, IS columns,
                                                    const MatFactorInfo *info) {
  const double n = (double)A->rmap->n;
  Deferral *deferral = DeferralOf(F);
  MatInfo sizes;
  PetscFunctionBegin;
  F->ops->lufactorsymbolic = deferral->stock.lufactorsymbolic;
  PetscCall(F->ops->lufactorsymbolic(F, A, rows, columns, info));
  PetscCall(MatGetInfo(F, MAT_LOCAL, &sizes));
  if (sizes.nz_used * LEAST_DENSITY < n * n || sizes.nz_used * sizes.nz_used < least_flops * n)
    PetscFunctionReturn(PETSC_SUCCESS);
  deferral->stock = *F->ops;
  F->ops->lufactornumeric = MatLUFactorNumeric_Deferred;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MayDefer(PC pc, bool *may) {
  PetscBool is_plain, is_in_place, is_petscs;
  MatSolverType package;
  PetscFunctionBegin;
  PetscCall(AttachmentGetFlag((PetscObject)pc, redundant_key, may));
  if (!*may) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc->pmat, &is_plain, MATSEQAIJ, MATSEQBAIJ, ""));
  PetscCall(PCFactorGetUseInPlace(pc, &is_in_place));
  PetscCall(PCFactorGetMatSolverType(pc, &package));
  PetscCall(PetscStrcmp(package, MATSOLVERPETSC, &is_petscs));
  *may = is_plain && !is_in_place && (is_petscs || !package) && !pc->setupcalled &&
         pc->pmat->rmap->n > 0 && pc->pmat->rmap->n <= MOST_DENSE_ROWS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_LUWrapped(PC pc) {
  bool may_defer = false;
  Deferral *deferral;
  Mat F;
  PetscFunctionBegin;
  PetscCall(MayDefer(pc, &may_defer));
  if (may_defer) {
    // With no package named, stock would replace the factor before it uses it.
    PetscCall(PCFactorSetMatSolverType(pc, MATSOLVERPETSC));
    PetscCall(PCFactorSetUpMatSolverType(pc));
    PetscCall(PCFactorGetMatrix(pc, &F));
    PetscCall(AttachmentCreate((PetscObject)F, deferral_key, sizeof *deferral, NULL, &deferral));
    *deferral = (Deferral){.pc = pc, .stock = *F->ops};
    F->ops->lufactorsymbolic = MatLUFactorSymbolic_Deferring;
  }
  PetscCall(stock_set_up_lu(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// On one rank, the inner solver has the program's own matrix, which may change at any time.
static PetscErrorCode PCSetUp_RedundantWrapped(PC pc) {
  bool gathers = false;
  KSP inner;
  PetscFunctionBegin;
  if (!pc->setupcalled && pc->pmat->rmap->size > 1 && pc->pmat->rmap->N >= LEAST_DENSE_ROWS)
    PetscCall(GatheringIsInForce((PetscObject)pc, &gathers));
  if (gathers) {
    PetscCall(PCRedundantGetKSP(pc, &inner));
    PetscCall(AttachmentSetFlag((PetscObject)inner->pc, redundant_key, true));
  }
  PetscCall(stock_set_up_redundant(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeRedundant(PetscObject object) {
  PC pc = (PC)object;
  stock_set_up_redundant = pc->ops->setup;
  pc->ops->setup = PCSetUp_RedundantWrapped;
  return PETSC_SUCCESS;
}

PetscErrorCode InterposeLU(PetscObject object) {
  PC pc = (PC)object;
  stock_set_up_lu = pc->ops->setup;
  pc->ops->setup = PCSetUp_LUWrapped;
  return PETSC_SUCCESS;
}

PetscErrorCode PCLUIsDeferred(PC pc, bool *is_deferred) {
  Mat F;
  PetscFunctionBegin;
  PetscCall(PCFactorGetMatrix(pc, &F));
  *is_deferred = DeferralOf(F) && DeferralOf(F)->is_pending;
  PetscFunctionReturn(PETSC_SUCCESS);
}
