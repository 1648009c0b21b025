// The fields of a matrix that is on the device follow it there, whatever their size. Stock scatters
// to them from a VECNEST through a host array, so it is given plain copies on the device instead.
#include "plugin/mat/blocks.h"
#include "plugin/pc/additive_split.h"
#include "plugin/pc/wrappers.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/residency/placement.h"
#include "plugin/vec/nest.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

static const char wrapper_key[] = "petsc-opencl fields";

typedef struct {
  struct _PCOps stock;
  PlacementRule rule;
  Vec flat_x, flat_y;
} Wrapper;

static PetscErrorCode DropFlatVecs(Wrapper *wrapper) {
  PetscFunctionBegin;
  PetscCall(VecDestroy(&wrapper->flat_x));
  PetscCall(VecDestroy(&wrapper->flat_y));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyWrapper, DropFlatVecs)

static PetscErrorCode ApplyToPlain(PC pc, const Wrapper *wrapper, bool transposes, Vec x, Vec y) {
  PCCompositeType type;
  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetType(pc, &type));
  if (type == PC_COMPOSITE_ADDITIVE && VecIsOpenCL(x) && VecIsOpenCL(y))
    PetscCall(PCFieldSplitApplyByScatters(pc, transposes, x, y));
  else
    PetscCall((transposes ? wrapper->stock.applytranspose : wrapper->stock.apply)(pc, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyToNests(PC pc, Wrapper *wrapper, bool transposes, Vec x, Vec y) {
  PetscFunctionBegin;
  if (!wrapper->flat_x) PetscCall(VecCreateOnDevice(pc->pmat->rmap, &wrapper->flat_x));
  if (!wrapper->flat_y) PetscCall(VecCreateOnDevice(pc->pmat->rmap, &wrapper->flat_y));
  PetscCall(VecNestFlatten(x, wrapper->flat_x));
  PetscCall(ApplyToPlain(pc, wrapper, transposes, wrapper->flat_x, wrapper->flat_y));
  PetscCall(VecNestUnflatten(wrapper->flat_y, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The fields' solvers make some objects in their first application, so the set-up's rule holds
// here.
static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  PLACEMENT_SCOPE(wrapper->rule);
  if (wrapper->rule == PLACE_WITH_PARENT_MATRIX && VecIsNest(x) && VecIsNest(y) &&
      VecEveryPart(x, VecIsStandardOrOurs) && VecEveryPart(y, VecIsStandardOrOurs))
    PetscCall(ApplyToNests(pc, wrapper, transposes, x, y));
  else
    PetscCall(ApplyToPlain(pc, wrapper, transposes, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_FieldSplitOpenCL(PC pc, Vec x, Vec y) {
  return Apply(pc, false, x, y);
}

static PetscErrorCode PCApplyTranspose_FieldSplitOpenCL(PC pc, Vec x, Vec y) {
  return Apply(pc, true, x, y);
}

// Newer PETSc sets the fields' solvers up here.
static PetscErrorCode PCSetUpOnBlocks_FieldSplitOpenCL(PC pc) {
  const Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  PLACEMENT_SCOPE(wrapper->rule);
  PetscCall(wrapper->stock.setuponblocks(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The program may have given a field a matrix of its own, as for the Schur complement.
static PetscErrorCode PlaceFields(PC pc) {
  SCRATCH_ARRAY(KSP, solvers);
  PetscInt count;
  Mat A, P;
  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetSubKSP(pc, &count, &solvers));
  for (PetscInt i = 0; i < count; i++) {
    KSPPeekOperators(solvers[i], &A, &P);
    PetscCall(MatBlocksFollowToDevice(A));
    PetscCall(MatBlocksFollowToDevice(P));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The operations are wrapped only now, because choosing the kind of split installs stock's again.
static PetscErrorCode PCSetUp_FieldSplitOpenCL(PC pc) {
  BlocksOnDevice placed = NO_BLOCK_ON_DEVICE;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  PetscCall(DropFlatVecs(wrapper));
  PetscCall(MatPlaceBlocks(pc->pmat, &placed));
  wrapper->rule = placed == NO_BLOCK_ON_DEVICE ? PLACE_AS_USUAL : PLACE_WITH_PARENT_MATRIX;
  PLACEMENT_SCOPE(wrapper->rule);
  PetscCall(wrapper->stock.setup(pc));
  if (placed != NO_BLOCK_ON_DEVICE && PlacementTakesOver()) PetscCall(PlaceFields(pc));
  PC_WRAP(pc, &wrapper->stock, apply, PCApply_FieldSplitOpenCL);
  PC_WRAP(pc, &wrapper->stock, applytranspose, PCApplyTranspose_FieldSplitOpenCL);
  PC_WRAP(pc, &wrapper->stock, setuponblocks, PCSetUpOnBlocks_FieldSplitOpenCL);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeFieldSplit(PetscObject object) {
  PC pc = (PC)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate(object, wrapper_key, sizeof *wrapper, DestroyWrapper, &wrapper));
  wrapper->stock.setup = pc->ops->setup;
  pc->ops->setup = PCSetUp_FieldSplitOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
