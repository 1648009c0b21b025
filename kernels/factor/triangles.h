// Both triangles of a square matrix, if the device can solve with them.
#ifndef OCL_TRIANGLES_H
#define OCL_TRIANGLES_H

#include "kernels/factor/triangle.h"

// A work-item takes a whole row, so one that is longer is too serial.
enum { OCL_LONGEST_TRIANGLE_ROW = 512 };

typedef struct {
  ocl_split split;
  ocl_triangle of[2]; // by ocl_part
  bool is_usable;     // not if the matrix is empty, irregular or too serial
} ocl_triangles;

// Acquires the layouts of both triangles, and sets `is_usable`. A row that is longer than
// `longest_row` makes them unusable, which is no failure. They borrow `csr` from then on.
ocl_status ocl_triangles_create(const ocl_csr *csr, const ocl_blocks *blocks, size_t longest_row,
                                ocl_triangles *both);

// Releases both layouts and the split, but not the matrix.
void ocl_triangles_release(ocl_triangles *both);

// Copies the entries of both triangles into their layouts, from `values` in the order of the CSR.
ocl_status ocl_triangles_set_values(const ocl_triangles *both, ocl_buffer values);

#endif
