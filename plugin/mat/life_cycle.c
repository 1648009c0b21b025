// Registering, creating and destroying the Mat types.
#include "plugin/device.h"
#include "plugin/mat/state.h"
#include "plugin/petscopencl.h"

#include <string.h>

static PetscErrorCode MatDestroy_SeqAIJOpenCL(Mat A);
static PetscErrorCode MatDestroy_MPIAIJOpenCL(Mat A);

MatFamily mat_seq_family = {
    .stock_name = MATSEQAIJ, .name = MATSEQAIJOPENCL, .destroy = MatDestroy_SeqAIJOpenCL};
MatFamily mat_mpi_family = {
    .stock_name = MATMPIAIJ, .name = MATMPIAIJOPENCL, .destroy = MatDestroy_MPIAIJOpenCL};

MatFamily *MatFamilyOf(Mat A) {
  const bool is_mpi = !strncmp(((PetscObject)A)->type_name, MATMPIAIJ, strlen(MATMPIAIJ));
  return is_mpi ? &mat_mpi_family : &mat_seq_family;
}

bool MatIsOpenCL(Mat A) {
  return A->ops->destroy == MatDestroy_SeqAIJOpenCL || A->ops->destroy == MatDestroy_MPIAIJOpenCL;
}

// Some versions of PETSc raise no state when they put stored values back.
static PetscErrorCode MatRetrieveValues_OpenCL(Mat A) {
  PetscFunctionBegin;
  PetscCall(MatFamilyOf(A)->stock_retrieve_values(A));
  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ComposeFunctions(Mat A, const MatFamily *family, bool present) {
  PetscErrorCode (*retrieve)(Mat) =
      present ? MatRetrieveValues_OpenCL : family->stock_retrieve_values;
  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction((PetscObject)A, "MatRetrieveValues_C", retrieve));
  PetscCall(MatComposeConversions(A, family, present));
  PetscCall(MatComposeProducts(A, present));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStateGet(Mat A, MatState **state) {
  PetscFunctionBegin;
  if (!A->spptr) {
    PetscCall(PetscNew(state));
    A->spptr = *state;
    // MatHeaderMerge() keeps our operations, but takes another matrix's composed functions.
    PetscCall(ComposeFunctions(A, MatFamilyOf(A), true));
  }
  *state = A->spptr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RemoveOwnParts(Mat A, const MatFamily *family) {
  MatState *state = A->spptr;
  PetscFunctionBegin;
  if (state) {
    ocl_matrix_release(&state->mirror.device);
    PetscCall(HaloDestroy(&state->halo));
    PetscCall(PetscFree(A->spptr));
  }
  PetscCall(ComposeFunctions(A, family, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The matrix may have no type name at this point.
static PetscErrorCode Destroy(Mat A, const MatFamily *family) {
  PetscFunctionBegin;
  PetscCall(RemoveOwnParts(A, family));
  PetscCall(family->stock.destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SeqAIJOpenCL(Mat A) {
  return Destroy(A, &mat_seq_family);
}

static PetscErrorCode MatDestroy_MPIAIJOpenCL(Mat A) {
  return Destroy(A, &mat_mpi_family);
}

static PetscErrorCode MatGetDiagonalBlock_MPIAIJOpenCL(Mat A, Mat *block) {
  PetscFunctionBegin;
  PetscCall(mat_mpi_family.stock.getdiagonalblock(A, block));
  PetscCall(MatAttachDiagonalBlock(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc creates the blocks as stock matrices, and again whenever it likes. While one is being
// assembled through a hash table, PETSc holds its operations aside and would undo ours.
PetscErrorCode MatAttachDiagonalBlock(Mat A) {
  Mat block;
  PetscFunctionBegin;
  PetscCall(MatMPIAIJGetSeqAIJ(A, &block, NULL, NULL));
  if (block && block->assembled && !MatIsOpenCL(block)) PetscCall(MatOpenCLAttach(block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatAssemblyEnd_MPIAIJOpenCL(Mat A, MatAssemblyType type) {
  PetscFunctionBegin;
  PetscCall(mat_mpi_family.stock.assemblyend(A, type));
  PetscCall(MatAttachDiagonalBlock(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A new matrix's operations are stock for certain, which those of a converted one need not be.
static PetscErrorCode LearnStockOperations(MatFamily *family) {
  Mat sample;
  PetscFunctionBegin;
  if (family->stock.destroy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreate(PETSC_COMM_SELF, &sample));
  PetscCall(family->create_stock(sample));
  family->stock = *sample->ops;
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatRetrieveValues_C",
                                     &family->stock_retrieve_values));
  PetscCall(MatDestroy(&sample));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLAttach(Mat A) {
  MatFamily *family = MatFamilyOf(A);
  PetscFunctionBegin;
  PetscCall(LearnStockOperations(family));
  A->ops->destroy = family->destroy;
  MatInstallMultiply(A->ops);
  MatInstallView(A->ops);
  MatInstallConversions(A->ops);
  if (family == &mat_mpi_family) {
    A->ops->assemblyend = MatAssemblyEnd_MPIAIJOpenCL;
    A->ops->getdiagonalblock = MatGetDiagonalBlock_MPIAIJOpenCL;
    PetscCall(MatAttachDiagonalBlock(A));
  }
  PetscCall(ComposeFunctions(A, family, true));
  PetscCall(MatSetVecType(A, VECOPENCL));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DetachOne(Mat A) {
  const MatFamily *family = MatFamilyOf(A);
  const struct _MatOps *stock = &family->stock;
  PetscFunctionBegin;
  PetscCall(RemoveOwnParts(A, family));
  A->ops->destroy = stock->destroy;
  A->ops->mult = stock->mult;
  A->ops->multadd = stock->multadd;
  A->ops->getdiagonal = stock->getdiagonal;
  A->ops->view = stock->view;
  A->ops->convertfrom = stock->convertfrom;
  A->ops->assemblyend = stock->assemblyend;
  A->ops->getdiagonalblock = stock->getdiagonalblock;
  PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->stock_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLDetach(Mat A) {
  Mat block = NULL;
  PetscFunctionBegin;
  if (MatFamilyOf(A) == &mat_mpi_family) PetscCall(MatMPIAIJGetSeqAIJ(A, &block, NULL, NULL));
  if (block && MatIsOpenCL(block)) PetscCall(DetachOne(block));
  PetscCall(DetachOne(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Mat A, const MatFamily *family) {
  PetscFunctionBegin;
  PetscCall(family->create_stock(A));
  PetscCall(MatOpenCLAttach(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqAIJOpenCL(Mat A) {
  return Create(A, &mat_seq_family);
}

static PetscErrorCode MatCreate_MPIAIJOpenCL(Mat A) {
  return Create(A, &mat_mpi_family);
}

PetscErrorCode MatOpenCLRegister(void) {
  PetscFunctionBegin;
  PetscCall(MatRegister(MATSEQAIJOPENCL, MatCreate_SeqAIJOpenCL));
  PetscCall(MatRegister(MATMPIAIJOPENCL, MatCreate_MPIAIJOpenCL));
  PetscCall(MatRegisterRootName(MATAIJOPENCL, MATSEQAIJOPENCL, MATMPIAIJOPENCL));
  PetscCall(PetscFunctionListFind(MatList, MATSEQAIJ, &mat_seq_family.create_stock));
  PetscCall(PetscFunctionListFind(MatList, MATMPIAIJ, &mat_mpi_family.create_stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}
