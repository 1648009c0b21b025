// Tells PETSc's functions from the program's, by asking the dynamic linker. With a PETSc that is
// linked statically every function seems to be the program's, which is the careful answer.
//
// Checked against the libraries of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_SYMBOLS_H
#define PETSCOPENCL_PETSC_SYMBOLS_H

#include <stdbool.h>

// The name of the function that PETSc's library exports and that holds this address, or NULL.
const char *PetscsNameAt(void *address);

// Whether the address lies in PETSc's library, in a function that it exports or not.
bool IsInPetsc(void *address);

// Whether the address lies in the same library or program as this function.
bool IsInPlugin(void *address);

// Whether a callback of a KSP is absent, or is one of PETSc's that calls nothing of the program's.
// Those of Fortran programs are reached through unexported functions of PETSc's, those of Python
// programs through exported ones, and SNES's evaluate the program's residual.
bool IsHarmlessKSPCallback(void *function);

// Whether the PETSc function of that name is among the nearest callers.
bool IsCalledFrom(const char name[]);

#endif
