// Newer versions make the Vec for MatDenseGetColumnVec() in the matrix's vector type, and refuse
// one that they do not know.
//
// Checked against src/mat/impls/dense/{seq/dense.c,mpi/mpidense.c} of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_DENSE_COLUMNS_H
#define PETSCOPENCL_PETSC_DENSE_COLUMNS_H

#include "plugin/petsc/mat_parts.h"

// Makes a dense matrix hand out its columns as standard Vecs, whatever its vector type is.
PetscErrorCode MatDenseUseStockColumns(Mat A);

#endif
