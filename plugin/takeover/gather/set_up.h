// PETSc leaves much of a set-up to a preconditioner's first application: all of it if the matrix
// has changed since the last solve, and that of several kinds of inner solver in any case. A
// gathered solve needs it earlier, to search it for the program's code and to build its twins.
#ifndef PETSCOPENCL_GATHER_SET_UP_H
#define PETSCOPENCL_GATHER_SET_UP_H

#include "plugin/petsc/solver_internals.h"

// Collective. Does on the host all the set-up that applying the PC would. The program's code may
// run in it.
PetscErrorCode PCCompleteSetUp(PC pc);

#endif
