// Dense matrices and the three operations that solves and LU are made of.
#ifndef OCL_DENSE_H
#define OCL_DENSE_H

#include "kernels/spmv/layout.h"

// A window into a buffer. Steps may be negative, or swapped, to see a matrix reversed or
// transposed.
typedef struct {
  ocl_buffer buffer;
  size_t rows, columns;
  cl_long offset, row_step, column_step;
} ocl_dense;

// Returns a window on a matrix that is stored by columns, with no gaps, from the scalar `offset`
// on. A window never owns its buffer.
static inline ocl_dense ocl_dense_by_columns(ocl_buffer buffer, size_t offset, size_t rows,
                                             size_t columns) {
  return (ocl_dense){.buffer = buffer,
                     .rows = rows,
                     .columns = columns,
                     .offset = (cl_long)offset,
                     .row_step = 1,
                     .column_step = (cl_long)rows};
}

// Returns a window on `rows` rows from `row` on, and `columns` columns from `column` on.
static inline ocl_dense ocl_dense_part(ocl_dense a, size_t row, size_t rows, size_t column,
                                       size_t columns) {
  const cl_long offset = a.offset + (cl_long)row * a.row_step + (cl_long)column * a.column_step;
  return (ocl_dense){.buffer = a.buffer,
                     .rows = rows,
                     .columns = columns,
                     .offset = offset,
                     .row_step = a.row_step,
                     .column_step = a.column_step};
}

// Returns a window on the transpose. Nothing is moved.
static inline ocl_dense ocl_dense_transposed(ocl_dense a) {
  return (ocl_dense){.buffer = a.buffer,
                     .rows = a.columns,
                     .columns = a.rows,
                     .offset = a.offset,
                     .row_step = a.column_step,
                     .column_step = a.row_step};
}

// Returns a window with the rows in reverse order. Nothing is moved.
static inline ocl_dense ocl_dense_upside_down(ocl_dense a) {
  a = ocl_dense_part(a, a.rows - 1, a.rows, 0, a.columns);
  a.row_step = -a.row_step;
  return a;
}

// The arguments that a kernel declares with DENSE(), from dense_arguments.cl.
#define OCL_DENSE(a)                                                                               \
  ocl_mem((a).buffer), ocl_long((a).offset), ocl_long((a).row_step), ocl_long((a).column_step)

// Queues z = A x + addend, with the conjugates of A's entries if it `conjugates`.
ocl_status ocl_dense_multiply(ocl_dense a, bool conjugates, const ocl_product *product);

// Queues C -= A B. Each entry takes its terms in order, by fused multiply-adds.
ocl_status ocl_dense_subtract_product(ocl_dense a, ocl_dense b, ocl_dense c);

// Queues B = L^-1 B, where L is the lower triangle of a square matrix, with its own diagonal or
// with ones there.
ocl_status ocl_dense_solve_lower(ocl_dense l, bool has_unit_diagonal, ocl_dense b);

// Returns the order of the largest triangle that one launch solves with.
size_t ocl_dense_step(void);

#endif
