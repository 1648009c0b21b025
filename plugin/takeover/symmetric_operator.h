// A Krylov method whose operator is SBAIJ iterates with the matrix's symmetric twin, which can be
// on the device or be gathered. Only a solve in which none of the program's code runs does so, so
// that the program never sees the twin.
#ifndef PETSCOPENCL_TAKEOVER_SYMMETRIC_OPERATOR_H
#define PETSCOPENCL_TAKEOVER_SYMMETRIC_OPERATOR_H

#include "plugin/petsc/solver_internals.h"

// Collective. Calls `solve`, with the twin in the operator's place if it serves.
PetscErrorCode KSPSolveWithSymmetricTwin(KSP ksp, PetscErrorCode (*solve)(KSP));

#endif
