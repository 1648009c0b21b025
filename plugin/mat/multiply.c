// Products of a Mat with a Vec, and its diagonal.
#include "plugin/mat/state.h"
#include "plugin/report/warn.h"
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
  const size_t entries = DistributedEntries(rows);
  return PetscLogFlops(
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

// Stock AIJ has no such operation: PETSc makes do with the transpose when it finds none.
static PetscErrorCode MultiplyHermitianOnHost(Mat A, const struct _MatOps *stock, Vec x, Vec addend,
                                              Vec z) {
  const struct _MatOps before = *A->ops;
  A->ops->multhermitiantranspose = stock->multhermitiantranspose;
  A->ops->multhermitiantransposeadd = stock->multhermitiantransposeadd;
  const PetscErrorCode outcome =
      addend ? MatMultHermitianTransposeAdd(A, x, addend, z) : MatMultHermitianTranspose(A, x, z);
  A->ops->multhermitiantranspose = before.multhermitiantranspose;
  A->ops->multhermitiantransposeadd = before.multhermitiantransposeadd;
  return outcome;
}

static PetscErrorCode MultiplyOnHost(Mat A, const MatFamily *family, ProductForm form, Vec x,
                                     Vec addend, Vec z) {
  struct _MatOps chosen = family->stock, *stock = &chosen;
  PetscFunctionBegin;
  if (family->is_blocked) PetscCall(MatGetBlockedProducts(A, stock));
  if (form == FORM_HERMITIAN)
    PetscCall(MultiplyHermitianOnHost(A, stock, x, addend, z));
  else if (addend)
    PetscCall((form == FORM_PLAIN ? stock->multadd : stock->multtransposeadd)(A, x, addend, z));
  else
    PetscCall((form == FORM_PLAIN ? stock->mult : stock->multtranspose)(A, x, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, const MatFamily *family, ProductForm form, Vec x, Vec addend,
                               Vec z) {
  MatOpenCLState *state = NULL;
  DistributedRows rows = {0};
  bool on_device = false;
  PetscFunctionBegin;
  // MPISBAIJ has a sequential BAIJ block that it edits unseen, and that gets no plain product.
  const bool may_be_inner = family->is_blocked && !family->is_mpi && (addend || form != FORM_PLAIN);
  if (may_be_inner) PetscCall(MatOpenCLStateFind(A, &state));
  if (!may_be_inner || state) PetscCall(MatRunsOnDevice(A, &on_device));
  if (on_device) PetscCall(MatGetDeviceRows(A, &rows));
  PetscCall(on_device ? MatMultiplyRows(A, rows, form, x, addend, z)
                      : MultiplyOnHost(A, family, form, x, addend, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define PRODUCTS_OF_FAMILY(Name, form, Type, is_mpi)                                               \
  DEFINE_PRODUCTS(Name##_##Type, Name##Add_##Type, Multiply, MatFamilyLike(A, is_mpi), form)
#define PRODUCTS(Name, form)                                                                       \
  PRODUCTS_OF_FAMILY(Name, form, SeqAIJOpenCL, false)                                              \
  PRODUCTS_OF_FAMILY(Name, form, MPIAIJOpenCL, true)

PRODUCTS(MatMult, FORM_PLAIN)
PRODUCTS(MatMultTranspose, FORM_TRANSPOSE)
PRODUCTS(MatMultHermitianTranspose, FORM_HERMITIAN)

static PetscErrorCode MatGetDiagonal_SeqAIJOpenCL(Mat A, Vec diagonal) {
  bool on_device = false;
  SCOPED_OPERANDS(operand);
  ocl_matrix *block;
  PetscFunctionBegin;
  if (VecIsOpenCL(diagonal)) PetscCall(MatRunsOnDevice(A, &on_device));
  if (!on_device) {
    PetscCall(MatFamilyLike(A, false)->stock.getdiagonal(A, diagonal));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatGetDeviceDiagonalBlock(A, &block));
  PetscCall(VecOperandGet(diagonal, OCL_WRITE, A->rmap->n, operand));
  PetscCallOpenCL(ocl_csr_get_diagonal(&block->csr, operand->vector));
  PetscCall(VecOperandsRestore(1, operand));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The stock operation checks the partition and then asks the diagonal block, which is ours.
static PetscErrorCode MatGetDiagonal_MPIAIJOpenCL(Mat A, Vec diagonal) {
  PetscFunctionBegin;
  if (MatIsOpenCL(A)) PetscCall(MatFollowOwnState(A));
  PetscCall(MatFamilyLike(A, true)->stock.getdiagonal(A, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallMultiply(MatOps ops, bool is_mpi) {
  ops->mult = OF_FAMILY(MatMult);
  ops->multadd = OF_FAMILY(MatMultAdd);
  ops->multtranspose = OF_FAMILY(MatMultTranspose);
  ops->multtransposeadd = OF_FAMILY(MatMultTransposeAdd);
  ops->multhermitiantranspose = OF_FAMILY(MatMultHermitianTranspose);
  ops->multhermitiantransposeadd = OF_FAMILY(MatMultHermitianTransposeAdd);
  ops->getdiagonal = OF_FAMILY(MatGetDiagonal);
}
