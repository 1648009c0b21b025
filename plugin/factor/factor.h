// The factor package. Each factor is a stock one, with other operations while the device does the
// work.
#ifndef PETSCOPENCL_FACTOR_H
#define PETSCOPENCL_FACTOR_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

PetscErrorCode FactorsRegister(void);

// Each follows the creation of a stock factor.
PetscErrorCode SparseFactorAttach(Mat F);
PetscErrorCode DenseFactorAttach(Mat F);

// The row of the matrix that each row of a dense factor on the device is.
PetscErrorCode DenseFactorGetRowOrder(Mat F, IS *order);

// Solves for all the columns of b, which are stored one after the other.
typedef ocl_status FactorSolve(void *factor, bool transposes, size_t columns, ocl_vector b,
                               ocl_vector x);

#define FACTOR_HAS_FAILED()                                                                        \
  OCL_FAIL(OCL_ERROR_MISUSE, "the latest factorization has failed. Factor the matrix again")

PetscErrorCode FactorSolveVec(Mat F, FactorSolve *solve, void *factor, bool transposes, Vec b,
                              Vec x);
// For dense matrices of any type.
PetscErrorCode FactorSolveMat(Mat F, FactorSolve *solve, void *factor, bool transposes, Mat B,
                              Mat X);

// Defines InstallSolves(), for the factor that `find` gives. PETSc makes the solves that add from
// these.
#define FACTOR_SOLVE(name, Operand, solve, find, transposes)                                       \
  static PetscErrorCode name(Mat F, Operand b, Operand x) {                                        \
    return FactorSolve##Operand(F, solve, find(F), transposes, b, x);                              \
  }
#define FACTOR_SOLVES(solve, find)                                                                 \
  FACTOR_SOLVE(MatSolve_OpenCL, Vec, solve, find, false)                                           \
  FACTOR_SOLVE(MatSolveTranspose_OpenCL, Vec, solve, find, true)                                   \
  FACTOR_SOLVE(MatMatSolve_OpenCL, Mat, solve, find, false)                                        \
  FACTOR_SOLVE(MatMatSolveTranspose_OpenCL, Mat, solve, find, true)                                \
  static void InstallSolves(MatOps ops) {                                                          \
    ops->solve = MatSolve_OpenCL;                                                                  \
    ops->solvetranspose = MatSolveTranspose_OpenCL;                                                \
    ops->matsolve = MatMatSolve_OpenCL;                                                            \
    ops->matsolvetranspose = MatMatSolveTranspose_OpenCL;                                          \
    ops->solveadd = ops->solvetransposeadd = NULL;                                                 \
  }

#endif
