// Under takeover, a hierarchy whose fine level is on the device has all its levels there, whatever
// their size: a level on the host would make every cycle wait for the device, and the device for
// it.
#include "plugin/mat/mat.h"
#include "plugin/options.h"
#include "plugin/petsc/attachment.h"
#include "plugin/takeover/interpose.h"

#include <petsc/private/pcmgimpl.h>

static const char wrapper_key[] = "petsc-opencl multigrid";

bool is_within_hierarchy;

typedef struct {
  struct _PCOps stock;
  bool on_device;
} Wrapper;

typedef struct {
  PluginOptionsScope options;
  bool is_within;
} Scope;

static void Enter(const Wrapper *wrapper, Scope *outer) {
  outer->is_within = is_within_hierarchy;
  PluginOptionsPush(&outer->options);
  if (wrapper->on_device) outer->options.options.min_size = 0;
  is_within_hierarchy = wrapper->on_device;
}

static void Leave(const Scope *outer) {
  PluginOptionsPop(&outer->options);
  is_within_hierarchy = outer->is_within;
}

#define WITHIN_HIERARCHY(wrapper)                                                                  \
  __attribute__((cleanup(Leave), unused)) Scope outer;                                             \
  Enter(wrapper, &outer)

// A cycle borrows its right-hand side. After an error stock keeps it, and would destroy it.
static void ReturnBorrowed(PC pc, const void *borrowed) {
  const PC_MG *mg = pc->data;
  PC_MG_Levels *finest = mg->levels[mg->nlevels - 1];
  if (finest->b == borrowed) finest->b = NULL;
  if (finest->B == borrowed) finest->B = NULL;
}

// PETSc makes some of a level's objects only in the first cycle.
#define WRAPPED(operation, parameters, arguments)                                                  \
  static PetscErrorCode operation##_Wrapped parameters {                                           \
    Wrapper *wrapper;                                                                              \
    PetscFunctionBegin;                                                                            \
    PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));                              \
    WITHIN_HIERARCHY(wrapper);                                                                     \
    const PetscErrorCode outcome = wrapper->stock.operation arguments;                             \
    if (outcome) ReturnBorrowed(pc, b);                                                            \
    PetscCall(outcome);                                                                            \
    PetscFunctionReturn(PETSC_SUCCESS);                                                            \
  }
WRAPPED(apply, (PC pc, Vec b, Vec x), (pc, b, x))
WRAPPED(applytranspose, (PC pc, Vec b, Vec x), (pc, b, x))
WRAPPED(matapply, (PC pc, Mat b, Mat x), (pc, b, x))
WRAPPED(applyrichardson,
        (PC pc, Vec b, Vec x, Vec work, PetscReal rtol, PetscReal atol, PetscReal dtol,
         PetscInt most, PetscBool from_zero, PetscInt *done, PCRichardsonConvergedReason *reason),
        (pc, b, x, work, rtol, atol, dtol, most, from_zero, done, reason))

#define WRAP(operation)                                                                            \
  if (pc->ops->operation && pc->ops->operation != operation##_Wrapped) {                           \
    wrapper->stock.operation = pc->ops->operation;                                                 \
    pc->ops->operation = operation##_Wrapped;                                                      \
  }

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

static PetscErrorCode PCSetUp_Wrapped(PC pc) {
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  PetscCall(MatBelongsOnDevice(pc->pmat, &wrapper->on_device));
  WITHIN_HIERARCHY(wrapper);
  if (wrapper->on_device) PetscCall(MatHoldStill(pc->pmat, true));
  const PetscErrorCode outcome = wrapper->stock.setup(pc);
  if (wrapper->on_device) PetscCall(MatHoldStill(pc->pmat, false));
  PetscCall(outcome);
  if (!wrapper->on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ExpandTransfers(pc));
  WRAP(apply)
  WRAP(applytranspose)
  WRAP(matapply)
  WRAP(applyrichardson)
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrapperDestroy(void *wrapper) {
  return PetscFree(wrapper);
}

PetscErrorCode InterposeMultigrid(PetscObject object) {
  PC pc = (PC)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(PetscNew(&wrapper));
  wrapper->stock.setup = pc->ops->setup;
  pc->ops->setup = PCSetUp_Wrapped;
  PetscCall(AttachmentSet(object, wrapper_key, wrapper, WrapperDestroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
