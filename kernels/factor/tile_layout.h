// A triangle laid out for solves by tiles; see tile_table.h.
//
// The rows are stored tile by tile, and by level within a tile. A row's position there is its
// place. A work-group loads a batch of places into local memory with all its work-items, so that a
// level then costs it a barrier, and no access to global memory.
#ifndef OCL_TILE_LAYOUT_H
#define OCL_TILE_LAYOUT_H

#include "kernels/factor/sweep_operands.h"
#include "kernels/factor/tile_table.h"
#include "kernels/runtime/launch.h"

// A batch has up to `passes` rows for each of a group's work-items, and up to `entries` in all. No
// row may take more than half of those.
typedef struct {
  size_t group, passes, entries;
} ocl_batch_size;

// Returns the size of a batch for such groups, which follows from the device's local memory.
ocl_batch_size ocl_batch_size_for(size_t group);

// Gives the size of a batch for the largest groups in which the driver can solve tiles. It builds
// the kernel that does that.
ocl_status ocl_batch_size_within_limit(ocl_batch_size *size);

enum { OCL_MOST_STEPS = CL_USHRT_MAX }; // a band must have fewer levels

// The tiles that have rows are numbered stage by stage.
typedef struct {
  size_t rows, count, stages;
  ocl_batch_size batch;
  cl_uint *stage_start;      // on the host: the first tile of each stage, and then the count
  ocl_buffer batches, tasks; // see tile_batch.cl
  ocl_buffer row;            // of each place
  // Four vectors by place: b; the scale; what is kept of `old`; and the results, which replace b
  // instead unless groups wait for them.
  ocl_buffer vectors;
} ocl_tile_layout;

// Begins a layout, which must be all zeros, by ordering the tiles of a shape. It acquires `tile_of`
// for the tile of each row, and waits.
ocl_status ocl_tile_layout_schedule(const ocl_split *split, ocl_part part, const ocl_levels *levels,
                                    ocl_tile_shape shape, ocl_tile_layout *layout,
                                    ocl_buffer *tile_of);

// The rows sorted by level, from which a layout is made.
typedef struct {
  ocl_buffer row, level; // at each position
  ocl_buffer rank_of;    // for each row, a number that grows with its position
} ocl_level_order;

// Acquires the rest of a layout that has been scheduled, with `tile_of` from that. It also
// acquires the inputs and the sources of the entries, and waits for their count.
ocl_status ocl_tile_layout_create(const ocl_split *split, ocl_part part, ocl_level_order order,
                                  ocl_buffer tile_of, ocl_tile_layout *layout,
                                  ocl_sweep_entries *entries);

// Releases the layout and zeroes the struct.
void ocl_tile_layout_release(ocl_tile_layout *layout);

// Queues a sweep, in a launch for each stage and two more. Where groups may wait for each other,
// all the stages take one launch.
ocl_status ocl_tile_sweep(const ocl_tile_layout *layout, const ocl_sweep_entries *entries,
                          const ocl_sweep *sweep);

// Describes a kernel whose source includes tile_batch.cl. Its defines are static.
ocl_kernel ocl_tile_kernel(const char *source, const char *name, ocl_batch_size size);

#endif
