// LU without pivoting within a given pattern: complete if the pattern holds all the fill, and else
// incomplete. Cholesky is the LU of the symmetric matrix that an upper triangle stands for.
#ifndef OCL_LU_H
#define OCL_LU_H

#include "kernels/factor/triangles.h"

// The caller fills in the first part. It must stay in one place, as its parts refer to each other.
typedef struct {
  ocl_csr csr;                        // the pattern; then L below the diagonal, and U
  ocl_buffer row_order, column_order; // the matrix's row and column for each of ours; may be absent
  bool is_symmetric;
  // With blocks, the factors are those of the matrix scaled by the blocks' inverses. That is the
  // same preconditioner as one made block by block, and the pivoting is in the inverses.
  ocl_blocks blocks;

  ocl_triangles triangles;
  ocl_buffer reciprocals, between; // of the pivots; and the vector between two sweeps
  struct {
    ocl_csr csr;
    ocl_buffer source;
    ocl_triangles triangles;
    bool has_values;
  } transposed; // made for the first transposed solve
} ocl_lu;

// Sets triangles.is_usable. The result serves any values.
ocl_status ocl_lu_analyse(ocl_lu *lu, size_t longest_row);
void ocl_lu_release(ocl_lu *lu);

// When a pivot is too small. As in lu.cl.
typedef enum {
  OCL_PIVOT_ABSOLUTE, // its size is at most `zero`
  OCL_PIVOT_RELATIVE, // at most `zero` times the sum of its row's
  OCL_PIVOT_POSITIVE, // its real part is
  OCL_PIVOT_MENDED    // never: one that fails the first test gets `mend` added
} ocl_pivot_test;

typedef struct {
  ocl_pivot_test test;
  double zero, mend;
  double shift; // added to the whole diagonal
} ocl_pivoting;

// Waits, to tell whether all pivots and blocks are good. If not, the factors are of no use.
ocl_status ocl_lu_factor(ocl_lu *lu, const ocl_csr *matrix, ocl_pivoting pivoting, bool *is_good);

ocl_status ocl_lu_solve(ocl_lu *lu, bool transposes, ocl_vector b, ocl_vector x);

#endif
