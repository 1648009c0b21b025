// Dividing a triangle into tiles, each of which one work-group solves across many levels.
//
// The rows, in the order of substitution, are cut into chunks. Their levels are cut into bands, and
// their lines (see levels.h) into ribbons. A tile is the rows that share a chunk, a band and a
// ribbon. None of the three numbers is less for a row than for its inputs, so the tiles'
// dependencies have no cycle, whatever the matrix is. The levels of that smaller graph are the
// stages. In the portable form a stage takes one launch, and there are at most chunks + bands +
// ribbons of them. On a grid in its natural order, this is the skewed tiling of a pipelined
// wavefront.
//
// The device surveys the tiles, and the host, which sees only their small table, orders them.
#ifndef OCL_TILE_TABLE_H
#define OCL_TILE_TABLE_H

#include "kernels/factor/levels.h"

// All zeros stands for no tiles.
typedef struct {
  size_t chunk_rows, band_levels;
  size_t ribbon_lines; // 0 for one ribbon
} ocl_tile_shape;

// A shorter row takes as much of a batch as if it had this many entries; see tile_layout.h.
enum { OCL_LEAST_ROW_WEIGHT = 3 };

typedef struct {
  cl_uint weight; // of its rows, in entries; 0 if it has no rows
  // Its inputs lie at most this many chunks, and ribbons, before its own.
  cl_uint chunk_reach, ribbon_reach;
} ocl_tile_cell;

typedef struct {
  ocl_tile_shape shape;
  size_t bands, chunks, ribbons;
  ocl_tile_cell *cells; // on the host, with those three indices in that order
} ocl_tile_table;

// Returns the number of cells.
static inline size_t ocl_tile_table_size(const ocl_tile_table *table) {
  return table->bands * table->chunks * table->ribbons;
}

// Acquires the table for a shape, and waits for it.
ocl_status ocl_tile_table_survey(const ocl_split *split, ocl_part part, const ocl_levels *levels,
                                 ocl_tile_shape shape, ocl_tile_table *table);

typedef enum { OCL_BANDS, OCL_CHUNKS, OCL_RIBBONS } ocl_tile_axis;

// Acquires `coarse`, which may be `fine` itself, for the tiles that are twice as long on one axis.
ocl_status ocl_tile_table_coarsen(const ocl_tile_table *fine, ocl_tile_axis axis,
                                  ocl_tile_table *coarse);

// Allocates `stage_of`, which the caller must free, for the stage of each cell that has rows, and
// counts the stages. The first is 1.
ocl_status ocl_tile_table_find_stages(const ocl_tile_table *table, cl_uint **stage_of,
                                      size_t *stages);

// Acquires `of_row`, and gives each row the number that the host's array has for its cell.
ocl_status ocl_tile_table_look_up(const ocl_split *split, ocl_part part, const ocl_levels *levels,
                                  const ocl_tile_table *table, const cl_uint *of_cell,
                                  ocl_buffer *of_row);

// Frees the cells.
void ocl_tile_table_release(ocl_tile_table *table);

// Declares a table that is released however its scope ends.
#define OCL_SCRATCH_TILE_TABLE(name)                                                               \
  __attribute__((cleanup(ocl_tile_table_release))) ocl_tile_table name = {0}

#endif
