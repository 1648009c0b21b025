// A KSPSolve() whose work runs on the leaders. The program's own KSP iterates on all its ranks, so
// its settings, monitors and tests are those that the program gave it.
#ifndef PETSCOPENCL_GATHER_SOLVE_H
#define PETSCOPENCL_GATHER_SOLVE_H

#include "plugin/petsc/solver_internals.h"

// The method's own solve.
typedef PetscErrorCode KSPMethod(KSP ksp);

// Collective. Runs the method gathered, if that is possible and worth it, and tells whether it has.
PetscErrorCode KSPTryGatheredSolve(KSP ksp, KSPMethod *method, bool *has_solved);

#endif
