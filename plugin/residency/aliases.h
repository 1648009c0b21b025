// Objects that go on using another's array after it has been restored.
//
// PETSc, like some programs, takes a vector's array, creates a second object on it or places it in
// one, and restores it at once. GASM, SBAIJ, BDDC and DMComposite do so. Such an alias is known by
// its address, and keeps the array open on the host until it is reset or destroyed.
#ifndef PETSCOPENCL_RESIDENCY_ALIASES_H
#define PETSCOPENCL_RESIDENCY_ALIASES_H

#include "plugin/petsc/object_watch.h"
#include "plugin/residency/ranges.h"

#include <petscvec.h>

// Starts to watch PETSc's objects come and go, until AliasesStop(). There is only one such watch,
// so it passes new objects that are no Vecs on to the listener, if that is not NULL.
void AliasesStart(ObjectListener *on_other_creation);

// Ends the watch, and forgets the Vecs that it has noted.
PetscErrorCode AliasesStop(void);

// If the array lies in a range that someone can see, the borrower keeps that range open from now
// on. `use` is RANGE_PLACED or RANGE_WRAPPED. It takes the place of an earlier alias of that use.
PetscErrorCode AliasBegin(PetscObject borrower, RangeUse use, const PetscScalar array[]);

// Ends the borrower's alias of that use, if it has one.
PetscErrorCode AliasEnd(PetscObject borrower, RangeUse use);

// Finds the aliases among the vectors that were created since the last call. It must come before
// any range ends.
PetscErrorCode AliasesFindNew(void);

// Makes a standard Vec tell of the arrays that are placed in it. Other Vecs are left alone.
void VecWatchPlacing(Vec v);

#endif
