// P A = L U with partial pivoting, for a square matrix that is stored by columns.
#ifndef OCL_DENSE_LU_H
#define OCL_DENSE_LU_H

#include "kernels/dense/dense.h"

typedef struct {
  size_t n;
  ocl_buffer factors; // L below the diagonal, and U
  ocl_buffer order;   // the row of A that each row of P A is
} ocl_dense_lu;

// Acquires `lu` for the factors of an n x n matrix, which is left as it is. It waits, to tell
// whether a pivot is zero.
ocl_status ocl_dense_lu_factor(ocl_dense_lu *lu, ocl_buffer matrix, size_t n, bool *is_singular);

// Releases the factors and the order of the rows, which leaves a factor of no rows.
void ocl_dense_lu_release(ocl_dense_lu *lu);

// Queues X = A^-1 B, or X = A^-T B if it `transposes`. B and X may be the same.
ocl_status ocl_dense_lu_solve(const ocl_dense_lu *lu, bool transposes, ocl_dense b, ocl_dense x);

#endif
