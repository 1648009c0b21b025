// LU without pivoting within a given pattern: complete if the pattern holds all the fill, and else
// incomplete. Cholesky is the LU of the symmetric matrix that an upper triangle stands for.
#ifndef OCL_LU_H
#define OCL_LU_H

#include "kernels/factor/triangles.h"

// The caller fills in the fields down to `blocks`, which the struct then owns. It must not be
// moved, as its parts refer to each other.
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

// Prepares the triangular solves for the pattern, whatever its values will be. It sets
// `triangles.is_usable`, which is false if a row is longer than `longest_row` or the triangles are
// too serial.
ocl_status ocl_lu_analyse(ocl_lu *lu, size_t longest_row);

// Releases everything, including what the caller filled in, and zeroes the struct.
void ocl_lu_release(ocl_lu *lu);

// The test by which a pivot is too small. The order must match that in lu.cl.
typedef enum {
  OCL_PIVOT_ABSOLUTE, // its size is at most `zero`
  OCL_PIVOT_RELATIVE, // its size is at most `zero` times the sum of the sizes in its row
  OCL_PIVOT_POSITIVE, // its real part is at most `zero` times that sum
  OCL_PIVOT_MENDED    // never: one that fails the absolute test gets `mend` added
} ocl_pivot_test;

typedef struct {
  ocl_pivot_test test;
  double zero, mend;
  double shift; // added to the whole diagonal
} ocl_pivoting;

// Factors `matrix` within the analysed pattern, whose triangles must be usable. It waits, to tell
// whether all pivots and blocks are good. If they are not, the factors are of no use.
ocl_status ocl_lu_factor(ocl_lu *lu, const ocl_csr *matrix, ocl_pivoting pivoting, bool *is_good);

// Queues x = (L U)^-1 b, or the solve with the transpose. The first transposed solve builds the
// transposed triangles.
ocl_status ocl_lu_solve(ocl_lu *lu, bool transposes, ocl_vector b, ocl_vector x);

#endif
