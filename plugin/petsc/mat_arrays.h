// The host arrays of a sequential AIJ, BAIJ or dense matrix, read past every hook and without
// raising its state.
//
// Checked against src/mat/impls/{aij,baij,dense}/seq of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_MAT_ARRAYS_H
#define PETSCOPENCL_PETSC_MAT_ARRAYS_H

#include "plugin/petsc/mat_parts.h"

typedef struct {
  // The pattern, which for BAIJ is that of the blocks. A dense matrix has only the two sizes.
  size_t rows, columns, entries, block_size;
  const PetscInt *row_start, *column;
  // The values. Those of a dense matrix lie in `columns` runs of `rows`, `column_step` apart.
  PetscScalar *values;
  size_t value_count, column_step; // the count includes the gaps between the runs
} MatArrays;

// Gives the arrays, which stay the matrix's and need no restoring.
PetscErrorCode MatPeekArrays(Mat block, MatArrays *arrays);

// Puts another array in a sequential dense matrix, or NULL, and tells nobody.
void MatSeqDenseSwapArray(Mat block, PetscScalar values[]);

// The composed functions through which BAIJ and dense matrices hand out their values.
typedef PetscErrorCode MatArrayAccess(Mat A, PetscScalar *values[]);

// Learns stock's MatSeqBAIJGetArray() from a new BAIJ matrix, before a hook replaces it.
// MatPeekArrays() needs it. A matrix of another format is left alone.
PetscErrorCode MatLearnArrayAccess(Mat A);

#endif
