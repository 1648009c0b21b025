#include "plugin/mat/multiply/multiply.h"

#include "plugin/mat/mat.h"
#include "plugin/mat/operations.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/petsc/mat_surgery.h"
#include "plugin/report/warn.h"
#include "plugin/residency/placement.h"
#include "plugin/vec/vec.h"

enum { HOST_VECTOR_PRODUCTS_BEFORE_WARNING = 10 };

PetscErrorCode MatNoteHostVectors(Mat A, PetscInt products) {
  static const char count_key[] = "petsc-opencl products with host vectors";
  const PetscObject object = (PetscObject)A;
  PetscInt *count;
  PetscObject dm;
  char message[256];
  PetscFunctionBegin;
  if (!MatHasOurName(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentGet(object, count_key, &count));
  if (!count) PetscCall(AttachmentCreate(object, count_key, sizeof *count, NULL, &count));
  if (*count >= HOST_VECTOR_PRODUCTS_BEFORE_WARNING) PetscFunctionReturn(PETSC_SUCCESS);
  *count += products;
  if (*count < HOST_VECTOR_PRODUCTS_BEFORE_WARNING) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ObjectGetDM(object, &dm));
  PetscCall(PetscSNPrintf(message, sizeof message,
                          "a matrix on the device keeps meeting host vectors, which must be "
                          "copied to it and back. Add %s opencl.",
                          dm ? "-dm_vec_type" : "-vec_type"));
  PetscCall(PluginWarnAbout(object, WARNING_HOST_VECTORS, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LogFlops(DistributedRows rows, bool adds) {
  const ocl_csr *diagonal = &rows.diagonal->csr;
  const size_t entries = DistributedEntries(rows);
  return LogDeviceFlops(
      (PetscLogDouble)(2 * entries - (adds ? 0 : ocl_min(diagonal->rows, entries))));
}

PetscErrorCode MatMultiplyRows(Mat A, DistributedRows rows, ProductForm form, Vec x, Vec addend,
                               Vec z) {
  enum { X, ADDEND, Z, OPERANDS };
  const PetscInt in = (form == FORM_PLAIN ? A->cmap : A->rmap)->n;
  const PetscInt out = (form == FORM_PLAIN ? A->rmap : A->cmap)->n;
  const bool in_place = addend == z;
  SCOPED_OPERANDS(operands);
  PetscFunctionBegin;
  PetscCall(VecOperandGet(x, OCL_READ, in, &operands[X]));
  PetscCall(VecOperandGet(in_place ? NULL : addend, OCL_READ, out, &operands[ADDEND]));
  PetscCall(VecOperandGet(z, OCL_WRITE, out, &operands[Z]));
  PetscCall(DistributedMultiply(rows, form, operands[X].vector,
                                operands[in_place ? Z : ADDEND].vector, operands[Z].vector));
  PetscCall(VecOperandsRestore(OPERANDS, operands));
  if (operands[X].is_foreign || operands[Z].is_foreign) PetscCall(MatNoteHostVectors(A, 1));
  PetscCall(LogFlops(rows, addend || form != FORM_PLAIN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOnHost(Mat A, ProductForm form, Vec x, Vec addend, Vec z) {
  struct _MatOps stock;
  PetscFunctionBegin;
  PetscCall(MatGetStockOperations(A, &stock));
  if (form == FORM_HERMITIAN)
    PetscCall(MatMultHermitianAsStock(A, &stock, x, addend, z));
  else if (addend)
    PetscCall((form == FORM_PLAIN ? stock.multadd : stock.multtransposeadd)(A, x, addend, z));
  else
    PetscCall((form == FORM_PLAIN ? stock.mult : stock.multtranspose)(A, x, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// MPISBAIJ has a sequential BAIJ block that it edits unseen, and that never gets a plain product.
// So such a matrix stays on the host until it has had one, or a solver has placed it.
static bool MayBeInnerBlock(Mat A, ProductForm form, Vec addend) {
  return (addend || form != FORM_PLAIN) && MatFamilyOf(A) == MatFamilyGet(MAT_FORMAT_BAIJ, false) &&
         !PlacementOf(A).on_device;
}

static PetscErrorCode Multiply(Mat A, ProductForm form, Vec x, Vec addend, Vec z) {
  DistributedRows rows = {0};
  bool on_device = false;
  PetscFunctionBegin;
  if (!MayBeInnerBlock(A, form, addend)) PetscCall(MatStreamsOnDevice(A, &on_device));
  if (on_device) PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  PetscCall(on_device ? MatMultiplyRows(A, rows, form, x, addend, z)
                      : MultiplyOnHost(A, form, x, addend, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_OpenCL(Mat A, Vec x, Vec z) {
  return Multiply(A, FORM_PLAIN, x, NULL, z);
}

static PetscErrorCode MatMultAdd_OpenCL(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, FORM_PLAIN, x, addend, z);
}

static PetscErrorCode MatMultTranspose_OpenCL(Mat A, Vec x, Vec z) {
  return Multiply(A, FORM_TRANSPOSE, x, NULL, z);
}

static PetscErrorCode MatMultTransposeAdd_OpenCL(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, FORM_TRANSPOSE, x, addend, z);
}

static PetscErrorCode MatMultHermitianTranspose_OpenCL(Mat A, Vec x, Vec z) {
  return Multiply(A, FORM_HERMITIAN, x, NULL, z);
}

static PetscErrorCode MatMultHermitianTransposeAdd_OpenCL(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, FORM_HERMITIAN, x, addend, z);
}

static PetscErrorCode MatGetDiagonal_SeqOpenCL(Mat A, Vec diagonal) {
  bool on_device = false;
  SCOPED_OPERANDS(operand);
  ocl_matrix *block;
  PetscFunctionBegin;
  if (VecIsOpenCL(diagonal)) PetscCall(MatStreamsOnDevice(A, &on_device));
  if (!on_device) {
    PetscCall(MatFamilyOf(A)->stock.getdiagonal(A, diagonal));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatStoreGetDeviceBlock(A, &block, NULL));
  PetscCall(VecOperandGet(diagonal, OCL_WRITE, A->rmap->n, operand));
  PetscCallOpenCL(ocl_csr_get_diagonal(&block->csr, operand->vector));
  PetscCall(VecOperandsRestore(1, operand));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The stock operation checks the partition and then asks the diagonal block, which is ours.
static PetscErrorCode MatGetDiagonal_MPIOpenCL(Mat A, Vec diagonal) {
  PetscFunctionBegin;
  PetscCall(MatStoreUpdateBlocks(A));
  PetscCall(MatFamilyOf(A)->stock.getdiagonal(A, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallMultiply(MatFamily *family) {
  MatOps ops = &family->ours;
  ops->mult = MatMult_OpenCL;
  ops->multadd = MatMultAdd_OpenCL;
  ops->multtranspose = MatMultTranspose_OpenCL;
  ops->multtransposeadd = MatMultTransposeAdd_OpenCL;
  ops->multhermitiantranspose = MatMultHermitianTranspose_OpenCL;
  ops->multhermitiantransposeadd = MatMultHermitianTransposeAdd_OpenCL;
  ops->getdiagonal = family->is_mpi ? MatGetDiagonal_MPIOpenCL : MatGetDiagonal_SeqOpenCL;
}
