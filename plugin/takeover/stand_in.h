// Under -opencl_replace_amg, amgopencl stands in for GAMG, ML and BoomerAMG. The program's PC keeps
// its type, so all its calls and options are still taken. It only passes its work on, to a PC of
// ours that it owns, and can take it back.
#ifndef PETSCOPENCL_TAKEOVER_STAND_IN_H
#define PETSCOPENCL_TAKEOVER_STAND_IN_H

#include "plugin/petsc/solver_internals.h"

// Follows the creators of those three types.
PetscErrorCode InterposeHostMultigrid(PetscObject object);

// The PC that stands in for this one, or NULL. It stays this one's.
PC PCGetStandIn(PC pc);

// Whether the PC, as it was last set up, is of a kind that -opencl_replace_amg would serve if it
// were given. It is known only under -opencl_view.
bool PCCouldHaveStandIn(PC pc);

// How often stand-ins have been applied on this rank.
uint64_t StandInsCountApplications(void);

// Gives the work back, for good, to each PC whose stand-in has been applied since that count. Each
// of those PCs' ranks must call it.
PetscErrorCode StandInsRetire(uint64_t since);

#endif
