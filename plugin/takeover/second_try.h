// A solve that a stand-in has not brought to convergence is repeated with the program's own choice.
#ifndef PETSCOPENCL_TAKEOVER_SECOND_TRY_H
#define PETSCOPENCL_TAKEOVER_SECOND_TRY_H

#include "plugin/petsc/solver_internals.h"

// Collective. Calls `solve` once, or twice from the same first guess. Only the outermost of nested
// solves is repeated, since inner ones often stop early on purpose.
PetscErrorCode KSPSolveWithSecondTry(KSP ksp, PetscErrorCode solve(KSP));

#endif
