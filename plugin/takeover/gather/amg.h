// Where ranks share a device, amgopencl builds its levels on the leaders alone, in a PC of the same
// type. The program's PC passes everything on to that twin, and has only an outline of its levels.
#ifndef PETSCOPENCL_GATHER_AMG_H
#define PETSCOPENCL_GATHER_AMG_H

#include "plugin/takeover/gather/rule.h"

// Follows the creator of amgopencl.
PetscErrorCode InterposeAMG(PetscObject object);

// Tells an amgopencl that its owner can go on without it, if all ranks learn that it has failed.
void AMGNoteFallback(PC pc);

// Whether the twin's latest set-up has failed, and all ranks have returned that error.
bool AMGHasSharedFailure(PC pc);

// The rule for amgopencl. It serves a PC that has such a twin.
extern const PCRule amg_rule;

#endif
