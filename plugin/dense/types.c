// The operations of the dense types, and their creation. Across ranks, stock gathers x on the host
// and multiplies by the rank's own rows, which are a sequential matrix with our products.
#include "plugin/dense/dense.h"
#include "plugin/mat/mat.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

#include <string.h>

static struct {
  PetscErrorCode (*create)(Mat);
  struct _MatOps ops;
  PetscErrorCode (*restore_column)(Mat, PetscScalar **);
  PetscErrorCode (*restore_part)(Mat, Mat *);
} stock[2]; // sequential, and MPI

static bool IsMPI(Mat A) {
  return !strncmp(((PetscObject)A)->type_name, "mpi", strlen("mpi"));
}

static PetscErrorCode DenseMultiply(ocl_dense a, ProductForm form, Vec x, Vec addend, Vec z) {
  ocl_product product;
  SCOPED_OPERANDS(operands);
  PetscFunctionBegin;
  if (form != FORM_PLAIN) a = ocl_dense_transposed(a);
  PetscCall(VecOperandGet(x, OCL_READ, (PetscInt)a.columns, &operands[0]));
  PetscCall(VecOperandGet(addend == z ? NULL : addend, OCL_READ, (PetscInt)a.rows, &operands[1]));
  PetscCall(VecOperandGet(z, OCL_WRITE, (PetscInt)a.rows, &operands[2]));
  PetscCallOpenCL(ocl_product_open(operands[0].vector, operands[addend == z ? 2 : 1].vector,
                                   operands[2].vector, &product));
  PetscCallOpenCL(ocl_dense_multiply(a, form == FORM_HERMITIAN, &product));
  PetscCallOpenCL(ocl_device_close(operands[2].vector, OCL_WRITE));
  PetscCall(VecOperandsRestore(3, operands));
  PetscCall(PetscLogFlops(2.0 * (PetscLogDouble)(a.rows * a.columns)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DenseApplyInverse(ocl_buffer inverse, ProductForm form, Vec b, Vec x) {
  PetscInt n;
  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(b, &n));
  const ocl_dense by_columns = ocl_dense_by_columns(inverse, 0, (size_t)n, (size_t)n);
  PetscCall(DenseMultiply(ocl_dense_transposed(by_columns), form, b, NULL, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, ProductForm form, Vec x, Vec addend, Vec z) {
  ocl_dense a;
  PetscFunctionBegin;
  PetscCall(MatGetDeviceDense(A, &a));
  PetscCall(DenseMultiply(a, form, x, addend, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void InstallProducts(MatOps ops, bool is_mpi);

// Stock makes the local matrix when it likes, and edits it without raising its state.
static PetscErrorCode PrepareLocalRows(Mat A) {
  Mat local;
  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  InstallProducts(local->ops, false);
  PetscCall(MatFollowOwnerOfDense(local, ((PetscObject)A)->state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define PRODUCTS(operation, form)                                                                  \
  DEFINE_PRODUCTS(operation##_Seq, operation##add_Seq, Multiply, form)                             \
  static PetscErrorCode operation##_MPI(Mat A, Vec x, Vec y) {                                     \
    PetscCall(PrepareLocalRows(A));                                                                \
    return stock[true].ops.operation(A, x, y);                                                     \
  }                                                                                                \
  static PetscErrorCode operation##add_MPI(Mat A, Vec x, Vec addend, Vec z) {                      \
    PetscCall(PrepareLocalRows(A));                                                                \
    return stock[true].ops.operation##add(A, x, addend, z);                                        \
  }
PRODUCTS(mult, FORM_PLAIN)
PRODUCTS(multtranspose, FORM_TRANSPOSE)
PRODUCTS(multhermitiantranspose, FORM_HERMITIAN)

static void InstallProducts(MatOps ops, bool is_mpi) {
#define INSTALL(operation)                                                                         \
  if (ops->operation) ops->operation = is_mpi ? operation##_MPI : operation##_Seq
  INSTALL(mult);
  INSTALL(multadd);
  INSTALL(multtranspose);
  INSTALL(multtransposeadd);
  INSTALL(multhermitiantranspose);
  INSTALL(multhermitiantransposeadd);
}

bool MatIsDenseOpenCL(Mat A) {
  return A->ops->mult == mult_Seq;
}

// Stock's two raise no state.
static PetscErrorCode RestoreColumn(Mat A, PetscScalar *column[]) {
  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  return stock[IsMPI(A)].restore_column(A, column);
}

static PetscErrorCode RestorePart(Mat A, Mat *part) {
  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  return stock[IsMPI(A)].restore_part(A, part);
}

// The matrix may have no type name at this point.
static PetscErrorCode Destroy(Mat A, bool is_mpi) {
  PetscFunctionBegin;
  PetscCall(MatDropDeviceDense(A));
  PetscCall(MatComposeProducts(A, false));
  PetscCall(stock[is_mpi].ops.destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SeqDenseOpenCL(Mat A) {
  return Destroy(A, false);
}

static PetscErrorCode MatDestroy_MPIDenseOpenCL(Mat A) {
  return Destroy(A, true);
}

static PetscErrorCode Create(Mat A, bool is_mpi) {
  static const char column_name[] = "MatDenseRestoreColumn_C",
                    part_name[] = "MatDenseRestoreSubMatrix_C";
  PetscObject object = (PetscObject)A;
  PetscFunctionBegin;
  PetscCall(stock[is_mpi].create(A));
  stock[is_mpi].ops = *A->ops;
  InstallProducts(A->ops, is_mpi);
  A->ops->destroy = is_mpi ? MatDestroy_MPIDenseOpenCL : MatDestroy_SeqDenseOpenCL;
  PetscCall(PetscObjectQueryFunction(object, column_name, &stock[is_mpi].restore_column));
  PetscCall(PetscObjectQueryFunction(object, part_name, &stock[is_mpi].restore_part));
  PetscCall(PetscObjectComposeFunction(object, column_name, RestoreColumn));
  PetscCall(PetscObjectComposeFunction(object, part_name, RestorePart));
  PetscCall(MatComposeProducts(A, true));
  PetscCall(MatSetVecType(A, VECOPENCL));
  PetscCall(PetscObjectChangeTypeName(object, is_mpi ? MATMPIDENSEOPENCL : MATSEQDENSEOPENCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqDenseOpenCL(Mat A) {
  return Create(A, false);
}

static PetscErrorCode MatCreate_MPIDenseOpenCL(Mat A) {
  return Create(A, true);
}

PetscErrorCode MatDenseOpenCLRegister(void) {
  PetscFunctionBegin;
  PetscCall(MatRegister(MATSEQDENSEOPENCL, MatCreate_SeqDenseOpenCL));
  PetscCall(MatRegister(MATMPIDENSEOPENCL, MatCreate_MPIDenseOpenCL));
  PetscCall(MatRegisterRootName(MATDENSEOPENCL, MATSEQDENSEOPENCL, MATMPIDENSEOPENCL));
  PetscCall(PetscFunctionListFind(MatList, MATSEQDENSE, &stock[false].create));
  PetscCall(PetscFunctionListFind(MatList, MATMPIDENSE, &stock[true].create));
  PetscFunctionReturn(PETSC_SUCCESS);
}
