// What we rely on inside PETSc's KSP and its preconditioners. The questions are not collective.
//
// Checked against src/ksp/ksp/interface/itfunc.c, src/ksp/ksp/impls/{cheby,gmres,gcr} and
// src/ksp/pc/impls/{bjacobi,jacobi,mg} of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_SOLVER_INTERNALS_H
#define PETSCOPENCL_PETSC_SOLVER_INTERNALS_H

#include "plugin/petsc/compat.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcmgimpl.h>

// The operators of a KSP, or NULL. Unlike KSPGetOperators(), this creates none.
void KSPPeekOperators(KSP ksp, Mat *A, Mat *P);

// Whether the method is preonly, under either of its names.
bool KSPAppliesPCOnce(KSP ksp);

// Whether the method uses a Vec's array after it has restored it.
bool KSPKeepsPointers(KSP ksp);

// Whether a solve of the KSP applies its preconditioner once and does nothing else, such as
// printing or projecting out a null space.
PetscErrorCode KSPOnlyAppliesItsPC(KSP ksp, bool *does);

// Whether the KSP has a monitor that may run the program's code.
bool KSPHasProgramMonitor(KSP ksp);

// Whether the KSP has a callback of the program's that KSPSolve() calls before or after the
// method's own solve.
PetscErrorCode KSPHasProgramCallbackAround(KSP ksp, bool *has_one);

// Whether the method orthogonalizes with a routine of the program's.
PetscErrorCode KSPHasProgramOrthogonalization(KSP ksp, bool *has_one);

// Makes a KSP that has just been given its type note which callback it is given for modifying the
// preconditioner. The flexible methods keep that where we cannot read it.
PetscErrorCode KSPWatchModifyPC(KSP ksp);

// Whether such a KSP has been given a callback of the program's.
PetscErrorCode KSPHasProgramModifyPC(KSP ksp, bool *has_one);

// Whether a PC may call the program back when a KSP is about to use it: from a set-up that is due,
// or before the solve.
bool PCHasProgramCallbackAround(PC pc);

// The solvers of block Jacobi, from within its set-up, when PETSc does not give them yet. The list
// stays the PC's.
PetscErrorCode PCBJacobiPeekSolvers(PC pc, KSP *solvers[]);

// Lists the solvers that a field split applies once it is set up, and the caller frees the list.
// It is empty for the Golub-Kahan method, whose solver we do not follow.
PetscErrorCode PCFieldSplitGetAllSolvers(PC pc, PetscInt *count, KSP *solvers[]);

// The inverse of the diagonal that PCJACOBI holds. It is NULL until the first application.
Vec PCJacobiPeekInverse(PC pc);

// Destroys the vectors that PCJACOBI holds, which it makes again when it needs them.
void PCJacobiDropDiagonals(PC pc);

// A cycle of PCMG borrows its right-hand side, which is a Vec or a Mat. After an error stock still
// holds it, and would destroy it. This takes it away.
void PCMGReturnBorrowed(PC pc, const void *borrowed);

typedef struct {
  PetscReal smallest, largest; // the bounds of the spectrum that it damps
  PetscInt steps;
} ChebyshevSettings;

// Whether a solve of the KSP takes a fixed number of steps of Chebyshev's first kind with given
// bounds, divides by the plain diagonal, and does nothing else. If so, it gives the settings.
PetscErrorCode KSPIsChebyshevWithJacobi(KSP ksp, ChebyshevSettings *settings, bool *is);

// Whether a level of PCMG is visited once, with one smoother and the default residual, and
// unlogged.
bool PCMGLevelIsPlain(const PC_MG_Levels *level);

// Makes the next set-up of a KSP duplicate its work vectors from this Vec, and not from a new one
// of its matrix, whose host array would be zeroed.
PetscErrorCode KSPSetModelOfWorkVectors(KSP ksp, Vec model);

typedef PetscErrorCode PCOptionsReader(PC pc, CompatOptionItems items);

// Calls PCMG's reader of options so that it leaves the number of levels alone.
PetscErrorCode PCMGReadOptionsKeepingLevels(PC pc, PCOptionsReader *read);

#endif
