// How vector kernels divide their entries, and how a reduction is finished.
//
// On a CPU a group takes consecutive tiles. On a GPU the groups take tiles in turn, and so move
// through the vectors together, which keeps a product's x in the cache. In a reduction a work-item
// adds its entries of a tile in order, then its tiles in order; the group adds its work-items in a
// binary tree; and the host adds the groups in order. So the order depends only on the length and
// the device. A kernel that is narrowed keeps that order; see FOR_EACH_TURN() in prelude.cl.
//
// A vector that one work-item takes alone, as on a CPU, is added in stock PETSc's order instead.
// That costs nothing at such a length, and a comparison with stock then shows faults, not rounding.
#ifndef OCL_TILES_H
#define OCL_TILES_H

#include "kernels/runtime/launch.h"

typedef struct {
  size_t run; // entries a group
  size_t groups;
} ocl_tiling;

// Divides a vector for a kernel that returns nothing, which may have any number of groups.
ocl_tiling ocl_tile_for_update(size_t length);

// Divides a vector for a reduction, among no more groups than the mailbox has slots for.
ocl_tiling ocl_tile_for_reduction(size_t length);

// Divides a vector for ocl_multi_dot(), among fewer groups still, since each returns many results.
ocl_tiling ocl_tile_for_many_dots(size_t length);

// Describes a kernel whose source uses tiles.cl, and gives it the size of group that tiles need.
// It must be launched by groups.
ocl_kernel ocl_tiled_kernel(const char *source, const char *name, const char *defines);

// Waits for `outputs` partial results from each group, and combines them into `results`. Those with
// a bit in `maxima` are maxima of real numbers that are not negative, and the rest are sums.
ocl_status ocl_finish_reduction(ocl_tiling tiling, size_t outputs, uint32_t maxima,
                                ocl_scalar *results);

#endif
