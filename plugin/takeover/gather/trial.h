// A twin is built from what we can read of a preconditioner's settings, and much is private: the
// orderings, the shifts that each block has needed, the inodes. So it serves only once it has been
// seen to act on a random vector as the program's own preconditioner does.
#ifndef PETSCOPENCL_GATHER_TRIAL_H
#define PETSCOPENCL_GATHER_TRIAL_H

#include "plugin/petsc/solver_internals.h"

// Applies a PC, or its transpose.
typedef PetscErrorCode PCApplication(PC pc, bool transposes, Vec x, Vec y);

// Collective, in a gathered stretch. Compares the two applications, and calls `on_host` with the
// gathering paused. The trial also fails if a leader's host has done the work, which all ranks
// would do faster.
PetscErrorCode PCTryTwin(PC pc, bool transposes, PCApplication *on_host, PCApplication *gathered,
                         bool *passes);

#endif
