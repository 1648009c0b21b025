// Sequential BAIJ chooses its MatMult(), MatMultAdd() and MatSOR() each time that it is
// preallocated, and overwrites what it finds in their place.
//
// Checked against src/mat/impls/baij/seq/baij.c of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_BAIJ_PRODUCTS_H
#define PETSCOPENCL_PETSC_BAIJ_PRODUCTS_H

#include "plugin/petsc/compat.h"

#include <petsc/private/matimpl.h>

// Makes the three operations of `ours` outlast a preallocation, whenever the matrix has them. The
// table must live for good, and be the same in every call.
PetscErrorCode MatSeqBAIJKeepProducts(Mat A, const struct _MatOps *ours);

// Puts the three that stock chose in the latest such preallocation into `ops`, if there was one.
PetscErrorCode MatSeqBAIJGetChosenProducts(Mat A, MatOps ops);

#endif
