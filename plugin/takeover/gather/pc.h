// A preconditioner in a gathered stretch. It runs on the leaders if its type has a rule that serves
// it, and otherwise on all ranks, with the vectors brought home.
#ifndef PETSCOPENCL_GATHER_PC_H
#define PETSCOPENCL_GATHER_PC_H

#include "plugin/petsc/solver_internals.h"

// Whether the PC's type has a rule. That needs no stretch.
bool PCHasRule(PC pc);

// Whether it is a multigrid, which is worth gathering for a single application.
bool PCIsMultigrid(PC pc);

// Collective. Diverts a PC that is set up until the stretch ends.
PetscErrorCode PCDivert(PC pc);

// Collective. Diverts it, and tells whether the bulk of its work will run on the leaders.
PetscErrorCode PCRunsOnLeaders(PC pc, bool transposes, bool *runs);

#endif
