// The factor is that of the transpose, as the matrix is expanded by rows.
#include "plugin/factor/dense_of_sparse.h"

#include "kernels/dense/dense_inverse.h"
#include "plugin/mat/mat.h"
#include "plugin/mat/residual.h"
#include "plugin/vec/vec.h"

PetscErrorCode DenseSolve(const ocl_dense_lu *lu, bool transposes, Vec b, Vec x) {
  SCOPED_OPERANDS(operands);
  ocl_span from, to;
  PetscFunctionBegin;
  PetscCall(VecOperandGet(b, OCL_READ, (PetscInt)lu->n, &operands[0]));
  PetscCall(VecOperandGet(x, OCL_WRITE, (PetscInt)lu->n, &operands[1]));
  PetscCallOpenCL(ocl_device_open(operands[0].vector, OCL_READ, &from));
  PetscCallOpenCL(ocl_device_open(operands[1].vector, OCL_WRITE, &to));
  PetscCallOpenCL(ocl_dense_lu_solve(lu, !transposes,
                                     ocl_dense_by_columns(from.buffer, from.offset, lu->n, 1),
                                     ocl_dense_by_columns(to.buffer, to.offset, lu->n, 1)));
  PetscCallOpenCL(ocl_device_close(operands[1].vector, OCL_WRITE));
  PetscCall(VecOperandsRestore(2, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A singular matrix may give no pivot of exactly zero, but it fails this test.
static PetscErrorCode SolvesExactly(Mat A, const ocl_dense_lu *lu, bool *does) {
  SCRATCH_VEC(b);
  SCRATCH_VEC(x);
  PetscReal residual = PETSC_MAX_REAL;
  PetscFunctionBegin;
  PetscCall(VecCreateNoise(A->rmap, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(DenseSolve(lu, false, b, x));
  PetscCall(MatRelativeResidual(A, b, x, &residual));
  *does = residual <= PETSC_SQRT_MACHINE_EPSILON;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DenseFactorSparse(Mat A, ocl_dense_lu *lu, bool *is_good) {
  const ocl_csr *csr = NULL;
  bool is_singular = true;
  OCL_SCRATCH(dense);
  PetscFunctionBegin;
  *is_good = false;
  PetscCall(MatGetDeviceCSR(A, &csr));
  if (!csr || csr->rows * csr->rows * sizeof(PetscScalar) > ocl.device.largest_buffer)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallOpenCL(ocl_dense_expand(csr, &dense));
  PetscCallOpenCL(ocl_dense_lu_factor(lu, dense, csr->rows, &is_singular));
  if (!is_singular) PetscCall(SolvesExactly(A, lu, is_good));
  PetscFunctionReturn(PETSC_SUCCESS);
}
