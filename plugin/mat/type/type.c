#include "plugin/mat/type/type.h"

#include "plugin/mat/assembly/fill.h"
#include "plugin/mat/mat.h"
#include "plugin/mat/operations.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/mat_watch.h"
#include "plugin/residency/placement.h"

static PetscErrorCode Compose(Mat A) {
  PetscFunctionBegin;
  if (MatFamilyOf(A)->is_blocked) PetscFunctionReturn(PETSC_SUCCESS);
  if (MatHasOurName(A)) PetscCall(MatComposeConversions(A, true));
  PetscCall(MatComposeSparseProducts(A, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Attach(Mat A) {
  PetscFunctionBegin;
  if (!MatFamilyOf(A)->is_blocked && (!A->assembled || MatHasOurName(A)))
    PetscCall(MatComposeCOO(A));
  PetscCall(Compose(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A matrix that is being destroyed may have no type name, but its viewer shows that it had ours.
static PetscErrorCode Detach(Mat A) {
  const MatFamily *family = MatFamilyOf(A);
  PetscFunctionBegin;
  PetscCall(MatDropRelaxation(A));
  if (family->is_blocked) PetscFunctionReturn(PETSC_SUCCESS);
  if (A->ops->view == family->ours.view) PetscCall(MatComposeConversions(A, false));
  PetscCall(MatComposeSparseProducts(A, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The object itself may live on, with another type. MatHeaderMerge() hides its name and all that is
// composed with it, so each family has a function of its own.
static PetscErrorCode Destroy(Mat A, MatFormat format, bool is_mpi) {
  PetscFunctionBegin;
  PetscCall(Detach(A));
  PetscCall(MatFillsDrop(A));
  PetscCall(MatStoreDestroy(A));
  PetscCall(PlacementForget(A));
  PetscCall(MatFamilyGet(format, is_mpi)->stock.destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SeqAIJOpenCL(Mat A) {
  return Destroy(A, MAT_FORMAT_AIJ, false);
}

static PetscErrorCode MatDestroy_MPIAIJOpenCL(Mat A) {
  return Destroy(A, MAT_FORMAT_AIJ, true);
}

static PetscErrorCode MatDestroy_SeqBAIJOpenCL(Mat A) {
  return Destroy(A, MAT_FORMAT_BAIJ, false);
}

static PetscErrorCode MatDestroy_MPIBAIJOpenCL(Mat A) {
  return Destroy(A, MAT_FORMAT_BAIJ, true);
}

// Stock factors in place by way of a factor that then replaces the matrix's insides.
static PetscErrorCode MatLUFactor_OpenCL(Mat A, IS rows, IS columns, const MatFactorInfo *info) {
  PetscFunctionBegin;
  if (!MatHasOurName(A)) PetscCall(MatReturnToHost(A));
  PetscCall(MatFamilyOf(A)->stock.lufactor(A, rows, columns, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatAssemblyEnd_MPIOpenCL(Mat A, MatAssemblyType type) {
  PetscFunctionBegin;
  PetscCall(MatFamilyOf(A)->stock.assemblyend(A, type));
  if (MatIsOpenCL(A)) PetscCall(PlacementDecide(A));
  PetscCall(MatSettleBlocks(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// This is not collective, so only a matrix that goes by its name can be placed now.
static PetscErrorCode MatGetDiagonalBlock_MPIOpenCL(Mat A, Mat *block) {
  PetscFunctionBegin;
  PetscCall(MatFamilyOf(A)->stock.getdiagonalblock(A, block));
  if (MatHasOurName(A)) PetscCall(PlacementDecide(A));
  if (PlacementOf(A).on_device) PetscCall(MatSettleBlocks(A));
  PetscCall(MatStoreUpdateBlocks(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Install(MatFamily *family) {
  MatOps ops = &family->ours;
  if (family->is_blocked)
    ops->destroy = family->is_mpi ? MatDestroy_MPIBAIJOpenCL : MatDestroy_SeqBAIJOpenCL;
  else
    ops->destroy = family->is_mpi ? MatDestroy_MPIAIJOpenCL : MatDestroy_SeqAIJOpenCL;
  if (ops->lufactor) ops->lufactor = MatLUFactor_OpenCL;
  if (family->is_mpi) {
    ops->assemblyend = MatAssemblyEnd_MPIOpenCL;
    ops->getdiagonalblock = MatGetDiagonalBlock_MPIOpenCL;
  }
  MatInstallMultiply(family);
  MatInstallSOR(family);
  if (family->is_blocked) return;
  MatInstallTranspose(family);
  MatInstallAXPY(family);
  MatInstallProducts(family);
  MatInstallCOO(family);
  MatInstallView(family);
  MatInstallConversions(family);
}

// Its sizes may not be known yet, so a matrix that proves small is given back later.
PetscErrorCode MatTakeOver(PetscObject object) {
  Mat A = (Mat)object;
  if (!PlacementTakesOver()) return MatWatch(A);
  PetscFunctionBegin;
  PetscCall(PlacementForesee(A));
  PetscCall(MatOpenCLAttach(A, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Mat A, bool is_mpi) {
  PetscFunctionBegin;
  PetscCall(MatFamilyGet(MAT_FORMAT_AIJ, is_mpi)->create_stock(A));
  PetscCall(MatOpenCLAttach(A, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqAIJOpenCL(Mat A) {
  return Create(A, false);
}

static PetscErrorCode MatCreate_MPIAIJOpenCL(Mat A) {
  return Create(A, true);
}

PetscErrorCode MatOpenCLRegister(void) {
  const MatAdditions additions = {
      .install = Install, .attach = Attach, .compose = Compose, .detach = Detach};
  PetscFunctionBegin;
  PetscCall(MatRegister(MATSEQAIJOPENCL, MatCreate_SeqAIJOpenCL));
  PetscCall(MatRegister(MATMPIAIJOPENCL, MatCreate_MPIAIJOpenCL));
  PetscCall(MatRegisterRootName(MATAIJOPENCL, MATSEQAIJOPENCL, MATMPIAIJOPENCL));
  PetscCall(MatFamiliesRegister(additions));
  PetscFunctionReturn(PETSC_SUCCESS);
}
