// The columns of a dense matrix, as vectors for kernels.
//
// The store of a denseopencl matrix keeps a vector for each column, so that a result may stay on
// the device alone. While any may, the matrix shows NULL for its array. Whatever reads that array
// calls MatColumnsFetch() first: the hooks of mat_loans.c, and those of dense_guards.c. A reader
// that they have missed therefore crashes, and cannot compute with stale values.
//
// Any other dense matrix lends its host array, and every kernel pays for transfers. So does a
// denseopencl matrix while anyone can see its array.
//
// Nothing here is collective, so the ranks need not agree on where their columns are.
#ifndef PETSCOPENCL_RESIDENCY_MAT_COLUMNS_H
#define PETSCOPENCL_RESIDENCY_MAT_COLUMNS_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Access to a rank's part of the columns. Only mat_columns.c uses its fields.
typedef struct {
  Mat block; // NULL outside a Get and its Restore
  ocl_access access;
  const ocl_vector *kept; // or NULL, if the host array is lent
  PetscScalar *lent;
  size_t step;
  bool shows_one;
} MatColumns;

// Begins an access to a dense matrix of any type. Whatever the access, a column that no kernel
// writes keeps its values.
PetscErrorCode MatColumnsGet(Mat A, ocl_access access, MatColumns *columns);

// Gives a reference to one column, which the caller releases.
PetscErrorCode MatColumnsShare(const MatColumns *columns, size_t j, ocl_vector *column);

// Begins an access to one column that the program will see as a Vec, and gives a reference to it.
// Until the restore, the matrix and the column show each other's changes.
PetscErrorCode MatColumnsGetOne(Mat A, ocl_access access, size_t j, MatColumns *columns,
                                ocl_vector *column);

// Ends an access, if one has begun. A write raises the state of the rank's own rows, as in stock.
PetscErrorCode MatColumnsRestore(MatColumns *columns);

// The clean-up of SCOPED_COLUMNS(). It restores the access, and ignores an error.
void MatColumnsAbandon(MatColumns *columns);

// Declares an access that an early return ends too.
#define SCOPED_COLUMNS(name) __attribute__((cleanup(MatColumnsAbandon))) MatColumns name = {0}

// The rest take a sequential dense matrix.

// Lets the matrix keep its columns on the device. All readers of its array must have hooks.
PetscErrorCode MatKeepColumns(Mat block);

// Whether MatKeepColumns() has been called for the matrix.
PetscErrorCode MatKeepsColumns(Mat block, bool *keeps);

// Makes the matrix's array valid, before the host reads or writes it.
PetscErrorCode MatColumnsFetch(Mat block, ocl_access access);

// Fetches the columns, and writes them through from now on, for a reader that has no hook.
PetscErrorCode MatColumnsWriteThrough(Mat block);

// Zeroes the matrix with no transfer and no launch, if its columns have been on the device.
PetscErrorCode MatColumnsTryZero(Mat block, bool *is_done);

#endif
