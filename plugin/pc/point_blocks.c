// PCPBJACOBI and PCVPBJACOBI. Their set-up asks the matrix to invert its blocks. We answer that on
// the device, and then apply the blocks there too. A singular block is left to stock.
#include "kernels/factor/blocks.h"
#include "plugin/mat/mat.h"
#include "plugin/pc/wrappers.h"
#include "plugin/petsc/attachment.h"
#include "plugin/vec/vec.h"

#include <petsc/private/pcimpl.h>

static const char wrapper_key[] = "petsc-opencl point blocks";
static const char request_key[] = "petsc-opencl request for inverses";

typedef struct {
  struct _PCOps stock;
  ocl_blocks blocks;
  bool is_on_device;
} Wrapper;

// The matrix holds this while a set-up is under way.
typedef struct {
  Wrapper *wrapper;
  const ocl_csr *csr;
  struct _MatOps stock;
} Request;

static PetscErrorCode Invert(const Request *request, PetscInt count, const PetscInt sizes[],
                             PetscInt size) {
  ocl_blocks *blocks = &request->wrapper->blocks;
  bool is_singular = true;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_blocks_create((size_t)count, sizes, sizeof *sizes, (size_t)size, blocks));
  if (count > 0 && blocks->rows == request->csr->rows)
    PetscCallOpenCL(ocl_blocks_invert(blocks, request->csr, &is_singular));
  request->wrapper->is_on_device = !is_singular;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatInvertBlockDiagonal_OpenCL(Mat A, const PetscScalar *inverses[]) {
  const Request *request;
  PetscInt size;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, request_key, &request));
  PetscCall(MatGetBlockSize(A, &size));
  PetscCall(Invert(request, A->rmap->n / size, NULL, size));
  if (!request->wrapper->is_on_device) PetscCall(request->stock.invertblockdiagonal(A, inverses));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatInvertVariableBlockDiagonal_OpenCL(Mat A, PetscInt count,
                                                            const PetscInt sizes[],
                                                            PetscScalar inverses[]) {
  const Request *request;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, request_key, &request));
  PetscCall(Invert(request, count, sizes, 0));
  if (!request->wrapper->is_on_device)
    PetscCall(request->stock.invertvariableblockdiagonal(A, count, sizes, inverses));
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

static PetscErrorCode PCApply_PointBlocksOpenCL(PC pc, Vec x, Vec y) {
  return Apply(pc, false, x, y);
}

static PetscErrorCode PCApplyTranspose_PointBlocksOpenCL(PC pc, Vec x, Vec y) {
  return Apply(pc, true, x, y);
}

static PetscErrorCode SetUpOnDevice(PC pc, Wrapper *wrapper, const ocl_csr *csr) {
  const PetscObject matrix = (PetscObject)pc->pmat;
  MatOps ops = pc->pmat->ops;
  Request *request;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate(matrix, request_key, sizeof *request, NULL, &request));
  *request = (Request){.wrapper = wrapper, .csr = csr, .stock = *ops};
  if (ops->invertblockdiagonal) ops->invertblockdiagonal = MatInvertBlockDiagonal_OpenCL;
  if (ops->invertvariableblockdiagonal)
    ops->invertvariableblockdiagonal = MatInvertVariableBlockDiagonal_OpenCL;
  const PetscErrorCode outcome = wrapper->stock.setup(pc);
  *ops = request->stock;
  PetscCall(AttachmentDrop(matrix, request_key));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_PointBlocksOpenCL(PC pc) {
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
  pc->ops->apply = PCApply_PointBlocksOpenCL;
  pc->ops->applytranspose = PCApplyTranspose_PointBlocksOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrapperClear(Wrapper *wrapper) {
  ocl_blocks_release(&wrapper->blocks);
  return PETSC_SUCCESS;
}
ATTACHMENT_DESTRUCTOR(DestroyWrapper, WrapperClear)

PetscErrorCode InterposePointBlocks(PetscObject object) {
  PC pc = (PC)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate(object, wrapper_key, sizeof *wrapper, DestroyWrapper, &wrapper));
  wrapper->stock = *pc->ops;
  pc->ops->setup = PCSetUp_PointBlocksOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
