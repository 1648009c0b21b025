// A triangle of a sparse matrix, laid out for exact solves.
//
// Rows are stored by level, in slices of 32 that never span two levels. A row's position there is
// its place. On a CPU the slices are single rows in their own order, and there is one "level".
#ifndef OCL_TRIANGLE_H
#define OCL_TRIANGLE_H

#include "kernels/factor/levels.h"
#include "kernels/runtime/launch.h"

typedef struct {
  size_t places, slots, level_count;
  cl_uint *level_start; // on the host, in places
  ocl_buffer level_start_on_device;
  ocl_buffer row, slice_start; // of each place and slice
  ocl_buffer input, source,
      value;         // of each entry: the place that it reads, and its entry in the CSR
  ocl_buffer solved; // by place, and then a counter
} ocl_triangle;

// Uses the levels up.
ocl_status ocl_triangle_create(const ocl_split *split, ocl_part part, ocl_levels *levels,
                               ocl_triangle *triangle);
void ocl_triangle_release(ocl_triangle *triangle);

// `values` are in the order of the CSR.
ocl_status ocl_triangle_set_values(const ocl_triangle *triangle, ocl_buffer values);

// x = keep old + scale (b - T x), row by row. All but b and x may be absent. Without orders, the
// three vectors may be the same.
typedef struct {
  ocl_span b, old, x;
  double keep;
  ocl_buffer scale;
  ocl_buffer b_order, x_order; // the entry of b, and of x, that each row has
} ocl_sweep;

// In one launch where groups may wait for each other, and else level by level. The bits are the
// same.
ocl_status ocl_triangle_solve(const ocl_triangle *triangle, const ocl_sweep *sweep);

// What the two files of the triangle share.
static inline size_t ocl_triangle_slice(void) {
  return ocl.can.gpu_shaped ? 32 : 1;
}

static inline ocl_kernel ocl_triangle_kernel(const char *source, const char *name, int group) {
  return (ocl_kernel){.source = source,
                      .name = name,
                      .defines = ocl.can.gpu_shaped ? "#define SLICE 32\n" : "#define SLICE 1\n",
                      .group = group};
}

#endif
