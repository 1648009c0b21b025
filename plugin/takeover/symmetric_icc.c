// PCICC of an SBAIJ matrix. Stock factors it on the host as ever. For vectors on the device we
// factor the matrix's symmetric twin there, and apply that if it is seen to act as stock's factor
// does. It does not if stock has needed a shift.
#include "plugin/mat/symmetric_twin.h"
#include "plugin/petsc/attachment.h"
#include "plugin/residency/placement.h"
#include "plugin/residency/scope.h"
#include "plugin/takeover/gather/factor_twin.h"
#include "plugin/takeover/interpose.h"
#include "plugin/vec/noise.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

static const char twin_key[] = "petsc-opencl ICC of SBAIJ";

typedef struct {
  FactorTwin factor;
  uint64_t stamp; // of stock's factor, when the twin was last tried
  bool serves;
} Twin;

static PetscErrorCode (*stock_apply)(PC, Vec, Vec);

static PetscErrorCode TwinRelease(Twin *twin) {
  return FactorTwinDestroy(&twin->factor);
}
ATTACHMENT_DESTRUCTOR(DestroyTwin, TwinRelease)

static PetscErrorCode TryTwin(PC pc, FactorKind kind, Twin *twin) {
  SCRATCH_VEC(noise);
  SCRATCH_VEC(expected);
  SCRATCH_VEC(found);
  bool is_good = false;
  Mat expanded;
  PLACEMENT_SCOPE(PLACE_WITH_PARENT_MATRIX);
  PetscFunctionBegin;
  PetscCall(MatGetSymmetricTwin(pc->pmat, true, &expanded));
  if (expanded) PetscCall(FactorTwinUpdate(&twin->factor, expanded, kind, &is_good));
  if (!is_good || !twin->factor.factor) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecCreateNoiseOnHost(pc->pmat->rmap, &noise));
  PetscCall(VecCreateStandard(pc->pmat->rmap, &expected));
  PetscCall(VecCreateStandard(pc->pmat->rmap, &found));
  PetscCall(stock_apply(pc, noise, expected));
  PetscCall(MatSolve(twin->factor.factor, noise, found));
  twin->serves = VecsAgreeHere(found, expected, PETSC_SQRT_MACHINE_EPSILON / 10);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives NULL if stock should apply its own. Outside a quiet stretch the operator is on the host,
// and the vectors cross the bus for it anyway.
static PetscErrorCode FindFactor(PC pc, Vec x, Mat *factor) {
  bool is_symmetric = false;
  uint64_t stamp = 0;
  FactorKind kind = {.type = MAT_FACTOR_NONE};
  Twin *twin;
  PetscFunctionBegin;
  if (VecIsOpenCL(x) && QuietStretch() && PlacementTakesOver())
    PetscCall(MatIsSymmetricStorage(pc->pmat, &is_symmetric));
  if (is_symmetric) PetscCall(PCGetFactorKind(pc, &kind, &stamp));
  if (kind.type == MAT_FACTOR_NONE) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentGetOrCreate((PetscObject)pc, twin_key, sizeof *twin, DestroyTwin, &twin));
  if (twin->stamp != stamp) {
    twin->serves = false;
    PetscCall(TryTwin(pc, kind, twin));
    twin->stamp = stamp;
  }
  if (twin->serves) *factor = twin->factor.factor;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_ICCWrapped(PC pc, Vec x, Vec y) {
  Mat factor = NULL;
  PetscFunctionBegin;
  PetscCall(FindFactor(pc, x, &factor));
  PetscCall(factor ? MatSolve(factor, x, y) : stock_apply(pc, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The factor is its own transpose.
PetscErrorCode InterposeICC(PetscObject object) {
  PC pc = (PC)object;
  stock_apply = pc->ops->apply;
  if (pc->ops->applytranspose == stock_apply) pc->ops->applytranspose = PCApply_ICCWrapped;
  pc->ops->apply = PCApply_ICCWrapped;
  return PETSC_SUCCESS;
}
