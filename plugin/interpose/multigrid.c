// Under takeover, a hierarchy whose fine level is on the device has all its levels there, whatever
// their size: a level on the host would make every cycle wait for the device, and the device for
// it.
#include "plugin/attachment.h"
#include "plugin/interpose/interpose.h"
#include "plugin/mat/mat.h"
#include "plugin/options.h"

#include <petsc/private/pcimpl.h>

static const char wrapper_key[] = "petsc-opencl multigrid";

typedef struct {
  struct _PCOps stock;
  bool on_device;
} Wrapper;

// PETSc makes some of a level's objects only in the first cycle.
#define WRAPPED(operation, parameters, arguments)                                                  \
  static PetscErrorCode operation##_Wrapped parameters {                                           \
    const PetscInt min_size = plugin_options.min_size;                                             \
    Wrapper *wrapper;                                                                              \
    PetscFunctionBegin;                                                                            \
    PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));                              \
    if (wrapper->on_device) plugin_options.min_size = 0;                                           \
    const PetscErrorCode outcome = wrapper->stock.operation arguments;                             \
    plugin_options.min_size = min_size;                                                            \
    PetscCall(outcome);                                                                            \
    PetscFunctionReturn(PETSC_SUCCESS);                                                            \
  }
WRAPPED(setup, (PC pc), (pc))
WRAPPED(apply, (PC pc, Vec b, Vec x), (pc, b, x))
WRAPPED(applytranspose, (PC pc, Vec b, Vec x), (pc, b, x))
WRAPPED(matapply, (PC pc, Mat B, Mat X), (pc, B, X))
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
  if (wrapper->on_device) PetscCall(MatHoldStill(pc->pmat, true));
  const PetscErrorCode outcome = setup_Wrapped(pc);
  if (wrapper->on_device) PetscCall(MatHoldStill(pc->pmat, false));
  PetscCall(outcome);
  if (!wrapper->on_device) PetscFunctionReturn(PETSC_SUCCESS);
  const PetscInt min_size = plugin_options.min_size;
  plugin_options.min_size = 0;
  const PetscErrorCode expansion = ExpandTransfers(pc);
  plugin_options.min_size = min_size;
  PetscCall(expansion);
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
