// Whether the program's own code can run inside a solve, at any depth of sub-solvers. Whatever we
// do not know counts as the program's. Nothing here is collective, and ranks may find different
// things.
#ifndef PETSCOPENCL_TAKEOVER_PROGRAM_CODE_H
#define PETSCOPENCL_TAKEOVER_PROGRAM_CODE_H

#include "plugin/petsc/solver_internals.h"

// Notes what must be known from the time that a KSP gets its type.
PetscErrorCode KSPWatchForProgramCode(KSP ksp);

// Looks at a KSP that is about to iterate. Its own monitors and convergence test are left out, as
// callbacks.h can make way for those.
PetscErrorCode KSPRunsProgramCode(KSP ksp, bool *runs);

// The same, but without the operator where the method itself multiplies by it.
PetscErrorCode KSPRunsProgramCodeBesideOperator(KSP ksp, bool *runs);

// These look at a solver and an operator that another solver will apply, and which may be NULL.
// They set `found` if they meet the program's code, and leave it alone otherwise.
PetscErrorCode KSPSearchForProgramCode(KSP ksp, bool *found);
PetscErrorCode MatSearchForProgramCode(Mat A, bool *found);

// Whether one of the matrix's null spaces has a function from MatNullSpaceSetFunction().
bool MatHasProgramProjection(Mat A);

// Whether the program has replaced one of the operations that a solver calls on a Vec.
bool VecHasProgramOperation(Vec v);

// Whether a monitor or the convergence test is the program's.
bool KSPHasProgramCallback(KSP ksp);

// Whether a preconditioner of this type may pass the very Vecs that it is applied to on to the
// program's code, where others pass parts or copies. This needs no set-up.
bool PCMayShowVecsToProgram(PC pc);

#endif
