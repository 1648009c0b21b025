// Changes to a matrix for which PETSc has no public call.
//
// Checked against src/mat/impls/aij/{seq/aij.c,mpi/mpiaij.c}, src/mat/interface/matrix.c and
// src/mat/utils/gcreate.c of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_MAT_SURGERY_H
#define PETSCOPENCL_PETSC_MAT_SURGERY_H

#include "plugin/petsc/mat_parts.h"

// Makes a sequential AIJ matrix, which has just been preallocated, count every row as full. The
// caller has written the columns and the values straight into its arrays.
PetscErrorCode MatSeqAIJDeclareRowsFull(Mat block);

// Gives an AIJ matrix that has just been preallocated a nonzero state which, after its assembly,
// lies above `before`. Preallocation alone would not tell a preconditioner that the pattern is new.
PetscErrorCode MatRaiseNonzeroState(Mat A, PetscObjectState before);

// A takes the insides of the given matrix, which is used up, and keeps its own name, prefix,
// operations, product and composed objects. Not every PETSc exports MatHeaderMerge().
PetscErrorCode MatReplaceInsides(Mat A, Mat *given);

// z = A^H x + addend, as PETSc computes it for a matrix that has the operations of `stock`. AIJ has
// none of its own for that, and PETSc then makes do with the transpose. `addend` may be NULL.
PetscErrorCode MatMultHermitianAsStock(Mat A, const struct _MatOps *stock, Vec x, Vec addend,
                                       Vec z);

#endif
