// The SLEPc library that the program has loaded.
#ifndef PETSCOPENCL_EIGEN_LIBRARY_H
#define PETSCOPENCL_EIGEN_LIBRARY_H

#include "plugin/petsc/compat.h"

#include <slepc/private/bvimpl.h>
#include <slepc/private/epsimpl.h>
#include <slepc/private/stimpl.h>

// Looks for the library that has created this EPS. We read SLEPc's private structures, so it is
// usable only if its release is that of our headers.
PetscErrorCode SlepcLibraryFind(PetscObject eps, bool *is_usable);

// The address of a function or variable of a usable library.
void *SlepcLibrarySymbol(const char name[]);
#define SLEPC(name) ((__typeof__(&(name)))SlepcLibrarySymbol(#name))

// Whether that library exports the function. It reaches a Fortran program's callbacks through ones
// that it does not.
bool SlepcLibraryExports(void *function);

#endif
