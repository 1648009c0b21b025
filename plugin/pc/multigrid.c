// Under takeover, a hierarchy whose fine level is on the device has all its levels there, whatever
// their size: a level on the host would make every cycle wait for the device, and the device for
// it.
#include "plugin/mat/mat.h"
#include "plugin/mat/multiply/maij.h"
#include "plugin/pc/wrappers.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/residency/placement.h"
#include "plugin/vec/vec.h"

static const char wrapper_key[] = "petsc-opencl multigrid";

typedef struct {
  struct _PCOps stock;
  PlacementRule rule;
  bool has_cycled; // since the set-up
} Wrapper;

// The body of a cycle for the right-hand side b. PETSc makes some of a level's objects only in the
// first cycle, so the rules of the set-up hold here too.
#define RUN_CYCLE(pc, operation, b, ...)                                                           \
  do {                                                                                             \
    Wrapper *wrapper;                                                                              \
    PetscCall(AttachmentGet((PetscObject)(pc), wrapper_key, &wrapper));                            \
    PLACEMENT_SCOPE(wrapper->rule);                                                                \
    OCL_SET_UP_SCOPE(scope, !wrapper->has_cycled);                                                 \
    wrapper->has_cycled = true;                                                                    \
    const PetscErrorCode outcome = wrapper->stock.operation(pc, b, __VA_ARGS__);                   \
    if (outcome) PCMGReturnBorrowed(pc, b);                                                        \
    PetscCall(outcome);                                                                            \
  } while (0)

static PetscErrorCode PCApply_MGOpenCL(PC pc, Vec b, Vec x) {
  PetscFunctionBegin;
  RUN_CYCLE(pc, apply, b, x);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApplyTranspose_MGOpenCL(PC pc, Vec b, Vec x) {
  PetscFunctionBegin;
  RUN_CYCLE(pc, applytranspose, b, x);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The column may be a stock Vec. VecCopy() would run that type's operation, which fills b on the
// host, so b's own is called.
static PetscErrorCode ApplyToColumn(PC pc, Mat B, Mat X, PetscInt j, Vec b, Vec x) {
  Vec column;
  PetscFunctionBegin;
  PetscCall(MatDenseGetColumnVecRead(B, j, &column));
  PetscErrorCode outcome = b->ops->copy(column, b);
  PetscCall(MatDenseRestoreColumnVecRead(B, j, &column));
  PetscCall(outcome);
  PetscCall(pc->ops->apply(pc, b, x));
  PetscCall(MatDenseGetColumnVecWrite(X, j, &column));
  outcome = VecCopy(x, column);
  PetscCall(MatDenseRestoreColumnVecWrite(X, j, &column));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCMatApplyOnDevice(PC pc, Mat B, Mat X) {
  SCRATCH_VEC(b);
  SCRATCH_VEC(x);
  PetscFunctionBegin;
  PetscCall(VecCreateOnDevice(pc->pmat->rmap, &b));
  PetscCall(VecCreateOnDevice(pc->pmat->cmap, &x));
  for (PetscInt j = 0; j < B->cmap->N; j++) PetscCall(ApplyToColumn(pc, B, X, j, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock's cycle for a block keeps each level's columns in dense matrices, which are on the host.
static PetscErrorCode PCMatApply_MGOpenCL(PC pc, Mat B, Mat X) {
  PetscFunctionBegin;
  if (PlacementOf(pc->pmat).on_device)
    PetscCall(PCMatApplyOnDevice(pc, B, X));
  else
    RUN_CYCLE(pc, matapply, B, X);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApplyRichardson_MGOpenCL(PC pc, Vec b, Vec x, Vec work, PetscReal rtol,
                                                 PetscReal atol, PetscReal dtol, PetscInt most,
                                                 PetscBool from_zero, PetscInt *done,
                                                 PCRichardsonConvergedReason *reason) {
  PetscFunctionBegin;
  RUN_CYCLE(pc, applyrichardson, b, x, work, rtol, atol, dtol, most, from_zero, done, reason);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A MAIJ transfer that has been asked for its twin multiplies with it from then on.
static PetscErrorCode ExpandTransfers(PC pc) {
  PetscInt levels;
  Mat transfer, twin;
  PetscFunctionBegin;
  PetscCall(PCMGGetLevels(pc, &levels));
  for (PetscInt level = 1; level < levels; level++) {
    PetscCall(PCMGGetInterpolation(pc, level, &transfer));
    PetscCall(MatGetExpandedTwin(transfer, &twin));
    PetscCall(PCMGGetRestriction(pc, level, &transfer));
    PetscCall(MatGetExpandedTwin(transfer, &twin));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_MGOpenCL(PC pc) {
  bool on_device = false;
  Wrapper *wrapper;
  OCL_SET_UP_SCOPE(scope, true);
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  PetscCall(MatBelongsOnDevice(pc->pmat, &on_device));
  wrapper->has_cycled = false;
  wrapper->rule = on_device ? PLACE_WITH_HIERARCHY : PLACE_AS_USUAL;
  PLACEMENT_SCOPE(wrapper->rule);
  PetscCall(wrapper->stock.setup(pc));
  if (on_device) PetscCall(ExpandTransfers(pc));
  PC_WRAP(pc, &wrapper->stock, apply, PCApply_MGOpenCL);
  PC_WRAP(pc, &wrapper->stock, applytranspose, PCApplyTranspose_MGOpenCL);
  PC_WRAP(pc, &wrapper->stock, matapply, PCMatApply_MGOpenCL);
  PC_WRAP(pc, &wrapper->stock, applyrichardson, PCApplyRichardson_MGOpenCL);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeMultigrid(PetscObject object) {
  PC pc = (PC)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate(object, wrapper_key, sizeof *wrapper, NULL, &wrapper));
  wrapper->stock.setup = pc->ops->setup;
  pc->ops->setup = PCSetUp_MGOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
