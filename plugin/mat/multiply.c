// The Mat operations that run on the device.
#include "plugin/device.h"
#include "plugin/mat/state.h"
#include "plugin/vec/vec.h"

enum { HOST_VECTOR_PRODUCTS_BEFORE_WARNING = 10 };

PetscErrorCode MatNoteHostVectors(Mat A, PetscInt products) {
  static bool warned;
  MatOpenCLState *state;
  PetscObject dm;
  char message[256];
  PetscFunctionBegin;
  if (warned || !MatHasOurName(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatOpenCLStateGet(A, &state));
  state->host_vector_products += products;
  if (state->host_vector_products < HOST_VECTOR_PRODUCTS_BEFORE_WARNING)
    PetscFunctionReturn(PETSC_SUCCESS);
  warned = true;
  PetscCall(PetscObjectQuery((PetscObject)A, "__PETSc_dm", &dm));
  PetscCall(PetscSNPrintf(message, sizeof message,
                          "a matrix on the device keeps meeting host vectors, which must be "
                          "copied to it and back. Add %s opencl.",
                          dm ? "-dm_vec_type" : "-vec_type"));
  PetscCall(PluginWarn(message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LogFlops(DistributedRows rows, bool adds) {
  const ocl_csr *diagonal = &rows.diagonal->csr;
  const size_t entries = diagonal->entries + (rows.halo ? rows.off_diagonal->csr.entries : 0);
  return PetscLogFlops(
      (PetscLogDouble)(2 * entries - (adds ? 0 : ocl_min(diagonal->rows, entries))));
}

// `addend` may be NULL.
static PetscErrorCode MultiplyOnDevice(Mat A, Vec x, Vec addend, Vec z) {
  enum { X, ADDEND, Z, OPERANDS };
  const bool in_place = addend == z;
  VecOperand operands[OPERANDS];
  DistributedRows rows;
  PetscFunctionBegin;
  PetscCall(MatGetDeviceRows(A, &rows));
  PetscCall(VecOperandGet(x, OCL_READ, A->cmap->n, &operands[X]));
  PetscCall(VecOperandGet(in_place ? NULL : addend, OCL_READ, A->rmap->n, &operands[ADDEND]));
  PetscCall(VecOperandGet(z, OCL_WRITE, A->rmap->n, &operands[Z]));
  PetscCall(DistributedMultiply(rows, operands[X].vector, operands[in_place ? Z : ADDEND].vector,
                                operands[Z].vector));
  PetscCall(VecOperandsRestore(OPERANDS, operands));
  if (operands[X].is_foreign || operands[Z].is_foreign) PetscCall(MatNoteHostVectors(A, 1));
  PetscCall(LogFlops(rows, addend != NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, const MatFamily *family, Vec x, Vec addend, Vec z) {
  bool on_device = false;
  PetscFunctionBegin;
  PetscCall(MatRunsOnDevice(A, &on_device));
  if (on_device)
    PetscCall(MultiplyOnDevice(A, x, addend, z));
  else
    PetscCall(addend ? family->stock.multadd(A, x, addend, z) : family->stock.mult(A, x, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A subclass that was built on ours may have any name, so each family has its own functions.
static PetscErrorCode MatMult_SeqAIJOpenCL(Mat A, Vec x, Vec y) {
  return Multiply(A, &mat_seq_family, x, NULL, y);
}

static PetscErrorCode MatMult_MPIAIJOpenCL(Mat A, Vec x, Vec y) {
  return Multiply(A, &mat_mpi_family, x, NULL, y);
}

static PetscErrorCode MatMultAdd_SeqAIJOpenCL(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, &mat_seq_family, x, addend, z);
}

static PetscErrorCode MatMultAdd_MPIAIJOpenCL(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, &mat_mpi_family, x, addend, z);
}

static PetscErrorCode MatGetDiagonal_SeqAIJOpenCL(Mat A, Vec diagonal) {
  bool on_device = false;
  VecOperand operand;
  ocl_matrix *block;
  PetscFunctionBegin;
  if (VecIsOpenCL(diagonal)) PetscCall(MatRunsOnDevice(A, &on_device));
  if (!on_device) {
    PetscCall(mat_seq_family.stock.getdiagonal(A, diagonal));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatGetDeviceDiagonalBlock(A, &block));
  PetscCall(VecOperandGet(diagonal, OCL_WRITE, A->rmap->n, &operand));
  PetscCallOpenCL(ocl_csr_get_diagonal(&block->csr, operand.vector));
  PetscCall(VecOperandsRestore(1, &operand));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The stock operation checks the partition and then asks the diagonal block, which is ours.
static PetscErrorCode MatGetDiagonal_MPIAIJOpenCL(Mat A, Vec diagonal) {
  PetscFunctionBegin;
  if (MatIsOpenCL(A)) PetscCall(MatFollowOwnState(A));
  PetscCall(mat_mpi_family.stock.getdiagonal(A, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallMultiply(MatOps ops, bool is_mpi) {
  ops->mult = is_mpi ? MatMult_MPIAIJOpenCL : MatMult_SeqAIJOpenCL;
  ops->multadd = is_mpi ? MatMultAdd_MPIAIJOpenCL : MatMultAdd_SeqAIJOpenCL;
  ops->getdiagonal = is_mpi ? MatGetDiagonal_MPIAIJOpenCL : MatGetDiagonal_SeqAIJOpenCL;
}
