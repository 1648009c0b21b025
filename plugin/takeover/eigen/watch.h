// Finds SLEPc in the process, and wraps its Krylov-Schur and LOBPCG solvers.
//
// This folder is compiled only where SLEPc's headers are found, and never links to its library.
// A program may load that library at any time, as Python does, so we wait for its first EPS.
#ifndef PETSCOPENCL_EIGEN_WATCH_H
#define PETSCOPENCL_EIGEN_WATCH_H

#include "plugin/petsc/compat.h"

// Hears of a new object of any class, which has only its header yet.
PetscErrorCode EigensolversNoteCreation(PetscObject object);

#endif
