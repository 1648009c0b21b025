// The files that hold the operations of our Vec. Each of these puts its own in a table.
#ifndef PETSCOPENCL_VEC_OPERATIONS_H
#define PETSCOPENCL_VEC_OPERATIONS_H

#include "plugin/petsc/vec_internals.h"

void VecInstallDuplication(VecOps ops);
void VecInstallHostAccess(VecOps ops);
void VecInstallUpdates(VecOps ops);
void VecInstallHostUpdates(VecOps ops); // in front of those of VecInstallUpdates()
void VecInstallReductions(VecOps ops);
void VecInstallLocalVectors(VecOps ops);
void VecInstallSubvectors(VecOps ops);
void VecInstallCOO(VecOps ops);

// Puts `a` in the place of each zero, for which PETSc has no operation. It heeds no lock.
PetscErrorCode VecFillZeros(Vec v, PetscScalar a);

#endif
