// With several blocks a rank, or for the transpose, stock's block Jacobi lends each solver a part
// of the host arrays. We give each vectors of its own on the device.
#include "kernels/vector/elementwise.h"
#include "plugin/mat/mat.h"
#include "plugin/pc/wrappers.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/residency/placement.h"
#include "plugin/vec/vec.h"

static const char wrapper_key[] = "petsc-opencl block Jacobi";

typedef struct {
  PetscErrorCode (*stock_apply[2])(PC, Vec, Vec); // plain and transposed
  PetscInt count;
  Vec *vectors; // b and x of each block
} Wrapper;

static PetscErrorCode (*stock_set_up)(PC);

static ocl_status copy(ocl_vector from, ocl_vector to) {
  static const ocl_scalar unused[OCL_ELEMENTWISE_SCALARS];
  return ocl_elementwise("PCApply", OCL_COPY, (ocl_vector[OCL_ELEMENTWISE_VECTORS]){to, from},
                         unused);
}

// Copies a block's part of a long vector into `v` for OCL_WRITE, and from it for OCL_READ.
static PetscErrorCode CopyPart(ocl_vector part, Vec v, ocl_access access) {
  SCOPED_OPERANDS(own);
  PetscFunctionBegin;
  PetscCall(VecOperandGet(v, access, (PetscInt)part.length, own));
  PetscCallOpenCL(access == OCL_WRITE ? copy(part, own->vector) : copy(own->vector, part));
  PetscCall(VecOperandsRestore(1, own));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveBlock(PC pc, KSP ksp, bool transposes, Vec vectors[2], ocl_vector b,
                                 ocl_vector x) {
  PetscBool has_guess;
  Mat block;
  PetscFunctionBegin;
  PetscCall(KSPGetOperators(ksp, NULL, &block));
  for (int i = 0; i < 2; i++)
    if (!vectors[i]) PetscCall(VecCreateOnDevice(block->rmap, &vectors[i]));
  PetscCall(KSPGetInitialGuessNonzero(ksp, &has_guess));
  PetscCall(CopyPart(b, vectors[0], OCL_WRITE));
  if (has_guess) PetscCall(CopyPart(x, vectors[1], OCL_WRITE));
  PetscCall((transposes ? KSPSolveTranspose : KSPSolve)(ksp, vectors[0], vectors[1]));
  PetscCall(KSPCheckSolve(ksp, pc, vectors[1]));
  PetscCall(CopyPart(x, vectors[1], OCL_READ));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The lengths are the blocks' own: PCBJacobiGetLocalBlocks() gives those from before a reset.
static PetscErrorCode Apply(PC pc, bool transposes, Vec b, Vec x) {
  SCOPED_OPERANDS(operands);
  Wrapper *wrapper;
  KSP *solvers;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  if (wrapper->count < (transposes ? 1 : 2) || !VecIsOpenCL(b) || !VecIsOpenCL(x)) {
    PetscCall(wrapper->stock_apply[transposes](pc, b, x));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(PCBJacobiGetSubKSP(pc, &count, NULL, &solvers));
  PetscCall(VecOperandGet(b, OCL_READ, pc->pmat->rmap->n, &operands[0]));
  PetscCall(VecOperandGet(x, OCL_READ_WRITE, pc->pmat->rmap->n, &operands[1]));
  ocl_vector from = operands[0].vector, to = operands[1].vector;
  for (PetscInt i = 0; i < count; i++) {
    from.length = to.length = (size_t)solvers[i]->pc->pmat->rmap->n;
    PetscCall(SolveBlock(pc, solvers[i], transposes, &wrapper->vectors[2 * i], from, to));
    from.offset += from.length;
    to.offset += to.length;
  }
  PetscCall(VecOperandsRestore(2, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_BJacobiOpenCL(PC pc, Vec b, Vec x) {
  return Apply(pc, false, b, x);
}

static PetscErrorCode PCApplyTranspose_BJacobiOpenCL(PC pc, Vec b, Vec x) {
  return Apply(pc, true, b, x);
}

static PetscErrorCode DropVectors(Wrapper *wrapper) {
  PetscFunctionBegin;
  for (PetscInt i = 0; i < 2 * wrapper->count; i++) PetscCall(VecDestroy(&wrapper->vectors[i]));
  PetscCall(PetscFree(wrapper->vectors));
  wrapper->count = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The blocks follow the whole matrix to the device, whatever their size.
static PetscErrorCode PlaceBlocks(PetscInt count, const KSP solvers[]) {
  Mat A, P;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(KSPGetOperators(solvers[i], &A, &P));
    if (MatIsOpenCL(A)) PetscCall(PlacementFollow(A, NULL));
    if (MatIsOpenCL(P)) PetscCall(PlacementFollow(P, NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_BJacobiOpenCL(PC pc) {
  bool on_device = false;
  PetscMPIInt ranks;
  KSP *solvers;
  Wrapper *wrapper;
  PetscInt count;
  const PetscInt *lengths;
  PetscFunctionBegin;
  PetscCall(MatBelongsOnDevice(pc->pmat, &on_device));
  PetscCall(stock_set_up(pc));
  PetscCall(PCBJacobiGetLocalBlocks(pc, &count, &lengths));
  PetscCall(AttachmentGet((PetscObject)pc, wrapper_key, &wrapper));
  PetscCall(DropVectors(wrapper));
  if (!on_device || !lengths) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCBJacobiPeekSolvers(pc, &solvers));
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)solvers[0]), &ranks));
  if (ranks > 1) PetscFunctionReturn(PETSC_SUCCESS); // a block that several share
  if (count > 1) PetscCall(PlaceBlocks(count, solvers));
  PetscCall(PetscCalloc1(2 * count, &wrapper->vectors));
  wrapper->count = count;
  if (pc->ops->apply == PCApply_BJacobiOpenCL) PetscFunctionReturn(PETSC_SUCCESS);
  wrapper->stock_apply[false] = pc->ops->apply;
  wrapper->stock_apply[true] = pc->ops->applytranspose;
  pc->ops->apply = PCApply_BJacobiOpenCL;
  pc->ops->applytranspose = PCApplyTranspose_BJacobiOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyWrapper, DropVectors)

PetscErrorCode InterposeBlockJacobi(PetscObject object) {
  PC pc = (PC)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  stock_set_up = pc->ops->setup;
  pc->ops->setup = PCSetUp_BJacobiOpenCL;
  PetscCall(AttachmentCreate(object, wrapper_key, sizeof *wrapper, DestroyWrapper, &wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}
