#include "plugin/factor/solve.h"

#include "plugin/residency/mat_columns.h"
#include "plugin/residency/mat_store.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

PetscErrorCode FactorSolveVec(Mat F, FactorSolve *solve, void *factor, bool transposes, Vec b,
                              Vec x) {
  SCOPED_OPERANDS(operands);
  PetscFunctionBegin;
  PetscCall(VecOperandGet(b, OCL_READ, F->rmap->n, &operands[0]));
  PetscCall(VecOperandGet(x, OCL_WRITE, F->rmap->n, &operands[1]));
  PetscCallOpenCL(solve(factor, transposes, 1, operands[0].vector, operands[1].vector));
  PetscCall(VecOperandsRestore(2, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status solve_on_host_arrays(FactorSolve *solve, void *factor, bool transposes,
                                       size_t rows, size_t columns, const PetscScalar *b,
                                       PetscScalar *x) {
  __attribute__((cleanup(ocl_vector_release))) ocl_vector from = {0}, to = {0};
  OCL_TRY(ocl_vector_wrap((void *)b, rows * columns, OCL_ALWAYS_OPEN, &from));
  OCL_TRY(ocl_vector_wrap(x, rows * columns, OCL_ALWAYS_OPEN, &to));
  return solve(factor, transposes, columns, from, to);
}

// Columns that lie end to end are solved together, in runs that one device vector can hold.
PetscErrorCode FactorSolveMat(Mat F, FactorSolve *solve, void *factor, bool transposes, Mat B,
                              Mat X) {
  enum { MOST_ENTRIES = 1 << 27 };
  const size_t rows = (size_t)F->rmap->n, columns = (size_t)B->cmap->N;
  const PetscScalar *b;
  PetscScalar *x;
  PetscInt b_step, x_step;
  PetscFunctionBegin;
  PetscCall(MatDenseGetLDA(B, &b_step));
  PetscCall(MatDenseGetLDA(X, &x_step));
  const bool is_packed = (size_t)b_step == rows && (size_t)x_step == rows;
  const size_t run = is_packed ? ocl_ceil_div(MOST_ENTRIES, rows) : 1;
  PetscCall(MatDenseGetArrayRead(B, &b));
  PetscCall(MatDenseGetArrayWrite(X, &x));
  ocl_status status = OCL_OK;
  for (size_t j = 0; status == OCL_OK && j < columns; j += run)
    status = solve_on_host_arrays(solve, factor, transposes, rows, ocl_min(run, columns - j),
                                  b + j * (size_t)b_step, x + j * (size_t)x_step);
  PetscCall(MatDenseRestoreArrayWrite(X, &x));
  PetscCall(MatDenseRestoreArrayRead(B, &b));
  PetscCallOpenCL(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveColumn(FactorSolve *solve, void *factor, bool transposes,
                                  const MatColumns *b, const MatColumns *x, size_t j) {
  __attribute__((cleanup(ocl_vector_release))) ocl_vector from = {0}, to = {0};
  PetscFunctionBegin;
  PetscCall(MatColumnsShare(b, j, &from));
  PetscCall(MatColumnsShare(x, j, &to));
  PetscCallOpenCL(solve(factor, transposes, 1, from, to));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A solve in place needs two copies on the device, which the way through the host gives it.
PetscErrorCode FactorSolveColumns(Mat F, FactorSolve *solve, void *factor, bool transposes, Mat B,
                                  Mat X) {
  SCOPED_COLUMNS(b);
  SCOPED_COLUMNS(x);
  PetscFunctionBegin;
  if (B == X) {
    PetscCall(FactorSolveMat(F, solve, factor, transposes, B, X));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatColumnsGet(B, OCL_READ, &b));
  PetscCall(MatColumnsGet(X, OCL_WRITE, &x));
  for (size_t j = 0; j < (size_t)B->cmap->N; j++)
    PetscCall(SolveColumn(solve, factor, transposes, &b, &x, j));
  PetscCall(MatColumnsRestore(&x));
  PetscCall(MatColumnsRestore(&b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FactorIsValidOnDevice(Mat F, bool *is_valid) {
  MatValidCopies valid;
  PetscFunctionBegin;
  PetscCall(MatStoreGetValidCopies(F, &valid));
  PetscCheck(valid.device || valid.host, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: the latest factorization has failed. Factor the matrix again");
  *is_valid = valid.device;
  PetscFunctionReturn(PETSC_SUCCESS);
}
