#include "plugin/mat/products/dense.h"

#include "plugin/mat/products/result.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/petscopencl.h"

static PetscErrorCode MultiplyColumn(DistributedRows rows, ProductForm form, Mat B,
                                     const PetscScalar b[], Mat C, PetscScalar c[]) {
  __attribute__((cleanup(ocl_vector_release))) ocl_vector x = {0}, z = {0};
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_vector_wrap((void *)b, (size_t)B->rmap->n, OCL_ALWAYS_OPEN, &x));
  PetscCallOpenCL(ocl_vector_wrap(c, (size_t)C->rmap->n, OCL_ALWAYS_OPEN, &z));
  PetscCall(DistributedMultiply(rows, form, x, (ocl_vector){0}, z));
  PetscCall(LogDeviceFlops(2 * (PetscLogDouble)DistributedEntries(rows)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, ProductForm form, Mat B, Mat C) {
  const PetscScalar *b;
  PetscScalar *c;
  PetscInt b_step, c_step;
  DistributedRows rows;
  PetscErrorCode outcome = PETSC_SUCCESS;
  PetscFunctionBegin;
  PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  PetscCall(MatDenseGetLDA(B, &b_step));
  PetscCall(MatDenseGetLDA(C, &c_step));
  PetscCall(MatDenseGetArrayRead(B, &b));
  PetscCall(MatDenseGetArrayWrite(C, &c));
  for (size_t j = 0; !outcome && j < (size_t)B->cmap->N; j++)
    outcome = MultiplyColumn(rows, form, B, b ? b + j * (size_t)b_step : NULL, C,
                             c ? c + j * (size_t)c_step : NULL);
  PetscCall(MatDenseRestoreArrayWrite(C, &c));
  PetscCall(MatDenseRestoreArrayRead(B, &b));
  PetscCall(outcome);
  PetscCall(MatAssemblyBegin(C, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(C, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMatMultNumeric_AIJOpenCL_Dense(Mat A, Mat B, Mat C) {
  return Multiply(A, FORM_PLAIN, B, C);
}

static PetscErrorCode MatTransposeMatMultNumeric_AIJOpenCL_Dense(Mat A, Mat B, Mat C) {
  return Multiply(A, FORM_TRANSPOSE, B, C);
}

static PetscErrorCode MatProductNumeric_AIJOpenCL_Dense(Mat C) {
  const Mat_Product *product = C->product;
  return (product->type == MATPRODUCT_AB
              ? MatMatMultNumeric_AIJOpenCL_Dense
              : MatTransposeMatMultNumeric_AIJOpenCL_Dense)(product->A, product->B, C);
}

static PetscErrorCode IsDense(Mat A, PetscBool *is_dense) {
  return PetscObjectTypeCompareAny((PetscObject)A, is_dense, MATSEQDENSE, MATMPIDENSE,
                                   MATSEQDENSEOPENCL, MATMPIDENSEOPENCL, "");
}

// How its columns are spread over the ranks does not matter.
static PetscErrorCode CheckGivenResult(Mat C) {
  const Mat_Product *product = C->product;
  const PetscInt rows = (product->type == MATPRODUCT_AB ? product->A->rmap : product->A->cmap)->n;
  PetscFunctionBegin;
  PetscCheck(C->rmap->n == rows && C->cmap->N == product->B->cmap->N, PETSC_COMM_SELF,
             PETSC_ERR_ARG_SIZ,
             "The result must have %" PetscInt_FMT " local rows and %" PetscInt_FMT " columns",
             rows, product->B->cmap->N);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSymbolic_AIJOpenCL_Dense(Mat C) {
  PetscFunctionBegin;
  PetscCall(C->preallocated ? CheckGivenResult(C) : MatProductSetSizes(C));
  if (!((PetscObject)C)->type_name)
    PetscCall(MatSetType(C, ((PetscObject)C->product->B)->type_name));
  PetscCall(MatSetUp(C));
  C->ops->productsymbolic = MatProductSymbolic_AIJOpenCL_Dense;
  C->ops->productnumeric = MatProductNumeric_AIJOpenCL_Dense;
  // PETSc calls these where it builds a product of three matrices from two products.
  if (C->product->type == MATPRODUCT_AB)
    C->ops->matmultnumeric = MatMatMultNumeric_AIJOpenCL_Dense;
  else
    C->ops->transposematmultnumeric = MatTransposeMatMultNumeric_AIJOpenCL_Dense;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductTryDense(Mat C) {
  PetscBool has_dense_operand, has_dense_result = PETSC_TRUE;
  PetscFunctionBegin;
  PetscCall(IsDense(C->product->B, &has_dense_operand));
  if (((PetscObject)C)->type_name) PetscCall(IsDense(C, &has_dense_result));
  if (has_dense_operand && has_dense_result && C->product->type != MATPRODUCT_PtAP)
    C->ops->productsymbolic = MatProductSymbolic_AIJOpenCL_Dense;
  PetscFunctionReturn(PETSC_SUCCESS);
}
