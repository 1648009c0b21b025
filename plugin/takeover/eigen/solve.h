// Wraps the set-up and the solve of an eigensolver. The set-up gives it a basis that can be on the
// device. The solve finds out whether the program's code can run in it. If not, it is a quiet
// stretch, which ranks that share a device leave to their leader.
#ifndef PETSCOPENCL_EIGEN_SOLVE_H
#define PETSCOPENCL_EIGEN_SOLVE_H

#include "plugin/takeover/eigen/library.h"

// Follows the stock creator of Krylov-Schur or LOBPCG.
PetscErrorCode InterposeEigensolver(EPS eps);

#endif
