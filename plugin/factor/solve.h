// Hands a Vec, or the columns of a dense matrix, to a factor's solve on the device. Factors are
// sequential, so nothing here is collective.
#ifndef PETSCOPENCL_FACTOR_SOLVE_H
#define PETSCOPENCL_FACTOR_SOLVE_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Solves for all the columns of b, which are stored one after the other.
typedef ocl_status FactorSolve(void *factor, bool transposes, size_t columns, ocl_vector b,
                               ocl_vector x);

// Solves for Vecs of any type.
PetscErrorCode FactorSolveVec(Mat F, FactorSolve *solve, void *factor, bool transposes, Vec b,
                              Vec x);

// Solves for dense matrices of any type, for many columns at once, by way of their host arrays.
PetscErrorCode FactorSolveMat(Mat F, FactorSolve *solve, void *factor, bool transposes, Mat B,
                              Mat X);

// The same for one column at a time, which leaves those of a denseopencl matrix on the device.
PetscErrorCode FactorSolveColumns(Mat F, FactorSolve *solve, void *factor, bool transposes, Mat B,
                                  Mat X);

// Whether a factor that was computed on the device is still valid there. If not, the program has
// had a pointer with which to edit its host copy. Fails if the latest factorization did.
PetscErrorCode FactorIsValidOnDevice(Mat F, bool *is_valid);

#endif
