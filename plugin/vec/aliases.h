// PETSc itself, like some programs, lends an open array to another object and then restores it, so
// that the other object goes on using it unseen. These are the two forms that can be recognised.
//
// - An object is created on the array (GASM, SBAIJ, BDDC). That follows the Vec's creation closely,
//   so its first few accesses are watched. If any object is created during one, the array is
//   treated as open for good.
// - The array is placed in another Vec (DMComposite). It then stays open until that one is reset.
#ifndef PETSCOPENCL_VEC_ALIASES_H
#define PETSCOPENCL_VEC_ALIASES_H

#include "plugin/vec/state.h"

// After a caller has got the array, and before it is given back.
PetscErrorCode VecAliasesWatch(Vec v, ocl_access access, const void *array);
PetscErrorCode VecAliasesSettle(Vec v);

// For a Vec of any type: when an array is placed in it, and when that ends.
PetscErrorCode VecAliasBegin(Vec borrower, const PetscScalar array[]);
PetscErrorCode VecAliasEnd(Vec borrower);

// Makes a stock Vec call those two.
void VecInstallAliasWatch(VecOps ops);

void VecAliasesFinalize(void);

#endif
