// Wraps the solve of an eigensolver, which then iterates with a twin of its basis that can be on
// the device. If none of the program's code can run in it, it is a quiet stretch, which ranks that
// share a device leave to their leader.
#ifndef PETSCOPENCL_EIGEN_SOLVE_H
#define PETSCOPENCL_EIGEN_SOLVE_H

#include "plugin/takeover/eigen/library.h"

// Follows the stock creator of Krylov-Schur or LOBPCG.
PetscErrorCode InterposeEigensolver(EPS eps);

#endif
