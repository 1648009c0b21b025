// A triangle of a sparse matrix, laid out for exact solves.
//
// Rows are stored by level (see levels.h), in slices that never span two levels. A row's
// position there is its place. In the CPU shape, the slices are single rows in their own order, and
// there is one "level".
//
// The portable solve is level scheduling, with a launch or a barrier between levels. Where
// work-groups may wait for each other, the solve is sync-free: it takes one launch, in which each
// row polls for the results that it needs. Compare Liu, Li, Hogg, Duff and Vinter, "A
// synchronization-free algorithm for parallel sparse triangular solves", Euro-Par 2016. Ours works
// by rows and needs no floating-point atomics, so its bits do not depend on timing.
//
// A triangle with many levels may have the layout of tile_layout.h in place of the slices. That
// solve is portable too, and takes far fewer launches.
#ifndef OCL_TRIANGLE_H
#define OCL_TRIANGLE_H

#include "kernels/factor/tile_layout.h"

typedef struct {
  size_t places, level_count;
  cl_uint *level_start; // on the host, in places
  ocl_buffer level_start_on_device;
  ocl_buffer row; // of each place
  ocl_sweep_entries entries;
  // A triangle has either `tiles`, or `slice_start` and `solved`.
  ocl_tile_layout tiles;
  ocl_buffer slice_start; // each slice's first slot; a slot holds one entry of each of its rows
  ocl_buffer solved;      // the results by place, and then a counter
} ocl_triangle;

// Acquires the layout of one triangle of the split, with undefined values. It has tiles of the
// given shape, if there is one; see ocl_tile_shape_choose(). It sorts the buffer of `levels` in
// place, so the caller can only release them afterwards.
ocl_status ocl_triangle_create(const ocl_split *split, ocl_part part, ocl_levels *levels,
                               ocl_tile_shape shape, ocl_triangle *triangle);

// Releases the layout and zeroes the struct.
void ocl_triangle_release(ocl_triangle *triangle);

// Copies the triangle's entries into the layout, from `values` in the order of the CSR.
ocl_status ocl_triangle_set_values(const ocl_triangle *triangle, ocl_buffer values);

// Queues a sweep: by tiles if the triangle has them, else sync-free if work-groups may wait for
// each other, and else level by level. All give the same bits.
ocl_status ocl_triangle_solve(const ocl_triangle *triangle, const ocl_sweep *sweep);

// Returns the number of rows in a slice. Where rows wait, it must be a multiple of the work-items
// that run in lockstep, or some would wait for others that cannot run. AMD's have up to 64.
static inline size_t ocl_triangle_slice(void) {
  return ocl.can.atomic_waits ? 64 : ocl.can.gpu_shaped ? 32 : 1;
}

// Describes a kernel of triangle.cl or sweep.cl, with SLICE and ATOMIC_WAITS defined for this
// device.
static inline ocl_kernel ocl_triangle_kernel(const char *source, const char *name, int group) {
  return (ocl_kernel){.source = source,
                      .name = name,
                      .defines = ocl.can.atomic_waits ? "#define SLICE 64\n#define ATOMIC_WAITS\n"
                                 : ocl.can.gpu_shaped ? "#define SLICE 32\n"
                                                      : "#define SLICE 1\n",
                      .group = group};
}

#endif
