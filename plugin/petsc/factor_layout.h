// The patterns of stock's sparse factors after their symbolic phase, whose layouts are not
// documented.
//
// Checked against src/mat/impls/aij/seq/aijfact.c of PETSc 3.18, 3.23 and 3.26, and
// src/mat/impls/baij/seq/baijfact2.c of 3.18 and 3.26.
#ifndef PETSCOPENCL_PETSC_FACTOR_LAYOUT_H
#define PETSCOPENCL_PETSC_FACTOR_LAYOUT_H

#include "plugin/petsc/mat_parts.h"

// The pattern of L + U of an LU or ILU factor, in compressed rows that are sorted. For BAIJ it is
// that of the blocks. MatPeekArrays() gives the rows of L alone. The caller frees the two lists.
PetscErrorCode FactorCreateLUPattern(Mat F, PetscInt *row_start[], PetscInt *column[]);

// The pattern of U in a Cholesky or ICC factor of an AIJ matrix. Each row ends with its diagonal
// entry. The lists stay the factor's.
PetscErrorCode FactorGetCholeskyPattern(Mat F, const PetscInt *row_start[],
                                        const PetscInt *column[]);

#endif
