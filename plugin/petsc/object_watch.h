// Tells us of every object that PETSc creates or destroys. A Vec that is made on a given array, or
// with ghosts, bypasses the registry of types, so nothing else shows that it exists.
//
// It takes the hooks that PETSc's logging has for the purpose, without starting to log:
// PetscLogPHC and PetscLogPHD in 3.18, and the last of the PetscLogHandlers from 3.20. Checked
// against include/petsclog.h and src/sys/logging/plog.c of 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_OBJECT_WATCH_H
#define PETSCOPENCL_PETSC_OBJECT_WATCH_H

#include "plugin/petsc/compat.h"

// A new object has only its header yet. One that is destroyed has only its header left.
typedef PetscErrorCode ObjectListener(PetscObject object);

// Calls the two from now on, until ObjectWatchStop().
void ObjectWatchStart(ObjectListener *on_creation, ObjectListener *on_destruction);

// Gives the hooks back, unless the program has taken them.
void ObjectWatchStop(void);

// False if PETSc was configured without logging, or if the program has since taken the hooks for
// itself. Objects may then have come and gone unseen.
bool ObjectWatchIsActive(void);

#endif
