// A Dirichlet row that has not been eliminated from its column makes a symmetric problem's matrix
// nonsymmetric, and CG stalls on it. If the first guess satisfies those rows, then every residual
// and every correction of our cycle is zero there, and CG works on the symmetric rest.
#ifndef PETSCOPENCL_AMG_DIRICHLET_H
#define PETSCOPENCL_AMG_DIRICHLET_H

#include "plugin/petsc/solver_internals.h"

// Whether the KSP's method needs a Hermitian matrix. Not collective.
PetscErrorCode KSPNeedsSymmetry(KSP ksp, bool *needs);

// Collective, from a PC's presolve. Solves the rows that have only a diagonal entry into x, and
// makes the KSP start from that guess.
PetscErrorCode DirichletGuessBegin(KSP ksp, Vec b, Vec x);

// From its postsolve. Makes the KSP start from zero again, if it did before.
PetscErrorCode DirichletGuessEnd(KSP ksp);

#endif
