// PCPBJACOBI and PCVPBJACOBI. Their set-up asks the matrix to invert its blocks. We answer that on
// the device, and then apply the blocks there too. Stock keeps a matrix with a singular block.
#include "kernels/factor/blocks.h"
#include "plugin/mat/mat.h"
#include "plugin/petsc/attachment.h"
#include "plugin/takeover/interpose.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>

static const char wrapper_key[] = "petsc-opencl point blocks";

typedef struct {
  struct _PCOps stock;
  ocl_blocks blocks;
  bool is_on_device;
} Wrapper;

// Of the set-up that is under way.
static struct {
  Wrapper *wrapper;
  const ocl_csr *csr;
  struct _MatOps stock;
} asking;

static PetscErrorCode Invert(PetscInt count, const PetscInt sizes[], PetscInt size) {
  ocl_blocks *blocks = &asking.wrapper->blocks;
  bool is_singular = true;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_blocks_create((size_t)count, sizes, sizeof *sizes, (size_t)size, blocks));
  if (count > 0 && blocks->rows == asking.csr->rows)
    PetscCallOpenCL(ocl_blocks_invert(blocks, asking.csr, &is_singular));
  asking.wrapper->is_on_device = !is_singular;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InvertEqualBlocks(Mat A, const PetscScalar *inverses[]) {
  PetscInt size;
  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(A, &size));
  PetscCall(Invert(A->rmap->n / size, NULL, size));
  if (!asking.wrapper->is_on_device) PetscCall(asking.stock.invertblockdiagonal(A, inverses));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InvertVariableBlocks(Mat A, PetscInt count, const PetscInt sizes[],
                                           PetscScalar inverses[]) {
  PetscFunctionBegin;
  PetscCall(Invert(count, sizes, 0));
  if (!asking.wrapper->is_on_device)
    PetscCall(asking.stock.invertvariableblockdiagonal(A, count, sizes, inverses));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  SCOPED_OPERANDS(operands);
  ocl_span from, to;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  PetscCall(VecOperandGet(x, OCL_READ, (PetscInt)wrapper->blocks.rows, &operands[0]));
  PetscCall(VecOperandGet(y, OCL_WRITE, (PetscInt)wrapper->blocks.rows, &operands[1]));
  PetscCallOpenCL(ocl_device_open(operands[0].vector, OCL_READ, &from));
  PetscCallOpenCL(ocl_device_open(operands[1].vector, OCL_WRITE, &to));
  PetscCallOpenCL(ocl_blocks_apply(&wrapper->blocks, transposes, from, to));
  PetscCallOpenCL(ocl_device_close(operands[1].vector, OCL_WRITE));
  PetscCall(VecOperandsRestore(2, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_OpenCL(PC pc, Vec x, Vec y) {
  return Apply(pc, false, x, y);
}

static PetscErrorCode PCApplyTranspose_OpenCL(PC pc, Vec x, Vec y) {
  return Apply(pc, true, x, y);
}

static PetscErrorCode SetUpOnDevice(PC pc, Wrapper *wrapper, const ocl_csr *csr) {
  MatOps ops = pc->pmat->ops;
  asking.wrapper = wrapper;
  asking.csr = csr;
  asking.stock = *ops;
  if (ops->invertblockdiagonal) ops->invertblockdiagonal = InvertEqualBlocks;
  if (ops->invertvariableblockdiagonal) ops->invertvariableblockdiagonal = InvertVariableBlocks;
  const PetscErrorCode outcome = wrapper->stock.setup(pc);
  *ops = asking.stock;
  return outcome;
}

static PetscErrorCode PCSetUp_Wrapped(PC pc) {
  const ocl_csr *csr;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  wrapper->is_on_device = false;
  pc->ops->apply = wrapper->stock.apply;
  pc->ops->applytranspose = wrapper->stock.applytranspose;
  PetscErrorCode outcome = MatGetDeviceCSR(pc->pmat, &csr);
  if (!outcome) outcome = csr ? SetUpOnDevice(pc, wrapper, csr) : wrapper->stock.setup(pc);
  if (outcome) pc->setupcalled = PETSC_FALSE; // or PETSc would apply what is left
  PetscCall(outcome);
  if (!wrapper->is_on_device) PetscFunctionReturn(PETSC_SUCCESS);
  pc->ops->apply = PCApply_OpenCL;
  pc->ops->applytranspose = PCApplyTranspose_OpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrapperDestroy(void *wrapper) {
  ocl_blocks_release(&((Wrapper *)wrapper)->blocks);
  return PetscFree(wrapper);
}

PetscErrorCode InterposePointBlocks(PetscObject object) {
  PC pc = (PC)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(PetscNew(&wrapper));
  wrapper->stock = *pc->ops;
  pc->ops->setup = PCSetUp_Wrapped;
  PetscCall(AttachmentSet(object, wrapper_key, wrapper, WrapperDestroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
