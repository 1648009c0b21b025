#include "kernels/factor/tile_table.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/scratch.h"
#include "kernels/runtime/transfer.h"

extern const char tile_table_cl[];

OCL_KERNEL(tile_table_cl, survey_tiles);
OCL_KERNEL(tile_table_cl, assign_tiles);

#define TABLE(levels, t)                                                                           \
  ocl_mem((levels)->of_row), ocl_mem((levels)->line_of_row), ocl_int((t)->shape.band_levels),      \
      ocl_int((t)->shape.chunk_rows), ocl_int((t)->shape.ribbon_lines), ocl_int((t)->chunks),      \
      ocl_int((t)->ribbons)

ocl_status ocl_tile_table_survey(const ocl_split *split, ocl_part part, const ocl_levels *levels,
                                 ocl_tile_shape shape, ocl_tile_table *t) {
  OCL_SCRATCH(cells);
  ocl_tile_table_release(t);
  t->shape = shape;
  t->bands = ocl_ceil_div(levels->count, shape.band_levels);
  t->chunks = ocl_ceil_div(split->csr->rows, shape.chunk_rows);
  t->ribbons =
      shape.ribbon_lines && levels->lines ? ocl_ceil_div(levels->lines, shape.ribbon_lines) : 1;
  const size_t bytes = ocl_tile_table_size(t) * sizeof *t->cells;
  OCL_TRY(ocl_host_allocate(bytes, 1, &t->cells));
  OCL_TRY(ocl_buffer_acquire_filled(bytes / sizeof(cl_uint), 0, &cells));
  OCL_TRY(OCL_LAUNCH(survey_tiles, split->csr->rows, OCL_SPLIT(split, part), TABLE(levels, t),
                     ocl_int(OCL_LEAST_ROW_WEIGHT), ocl_mem(cells)));
  return ocl_download(OCL_CARGO_OTHER, t->cells, cells, 0, bytes);
}

ocl_status ocl_tile_table_coarsen(const ocl_tile_table *fine, ocl_tile_axis axis,
                                  ocl_tile_table *coarse) {
  // Each index is shifted right by 1 on the axis, and by 0 on the others.
  const int b = axis == OCL_BANDS, c = axis == OCL_CHUNKS, r = axis == OCL_RIBBONS;
  ocl_tile_table t = {.shape = {.chunk_rows = fine->shape.chunk_rows << c,
                                .band_levels = fine->shape.band_levels << b,
                                .ribbon_lines = fine->shape.ribbon_lines << r},
                      .bands = (fine->bands + (size_t)b) >> b,
                      .chunks = (fine->chunks + (size_t)c) >> c,
                      .ribbons = (fine->ribbons + (size_t)r) >> r};
  const ocl_tile_cell *from = fine->cells;
  OCL_TRY(ocl_host_allocate(ocl_tile_table_size(&t), sizeof *t.cells, &t.cells));
  for (size_t band = 0; band < fine->bands; band++) {
    for (size_t chunk = 0; chunk < fine->chunks; chunk++) {
      for (size_t ribbon = 0; ribbon < fine->ribbons; ribbon++, from++) {
        ocl_tile_cell *to =
            &t.cells[((band >> b) * t.chunks + (chunk >> c)) * t.ribbons + (ribbon >> r)];
        to->weight += from->weight;
        to->chunk_reach =
            (cl_uint)ocl_max(to->chunk_reach, (chunk >> c) - ((chunk - from->chunk_reach) >> c));
        to->ribbon_reach = (cl_uint)ocl_max(to->ribbon_reach,
                                            (ribbon >> r) - ((ribbon - from->ribbon_reach) >> r));
      }
    }
  }
  ocl_tile_table_release(coarse);
  *coarse = t;
  return OCL_OK;
}

// An empty cell takes the stage of the one in the band before. A cell's stage is then also the last
// of all earlier bands in its chunk and ribbon, so that a tile need look only within its own band.
ocl_status ocl_tile_table_find_stages(const ocl_tile_table *t, cl_uint **stage_of, size_t *stages) {
  const size_t band = t->chunks * t->ribbons;
  cl_uint last = 0;
  OCL_TRY(ocl_host_allocate(ocl_tile_table_size(t), sizeof **stage_of, stage_of));
  cl_uint *stage = *stage_of;
  for (size_t at = 0; at < ocl_tile_table_size(t); at++) {
    const ocl_tile_cell cell = t->cells[at];
    cl_uint latest = at < band ? 0 : stage[at - band];
    for (size_t chunks = 0; chunks <= cell.chunk_reach; chunks++)
      for (size_t ribbons = 0; ribbons <= cell.ribbon_reach; ribbons++)
        latest = (cl_uint)ocl_max(latest,
                                  stage[at - chunks * t->ribbons - ribbons]); // its own is still 0
    stage[at] = latest + (cell.weight > 0);
    last = (cl_uint)ocl_max(last, stage[at]);
  }
  *stages = last;
  return OCL_OK;
}

ocl_status ocl_tile_table_look_up(const ocl_split *split, ocl_part part, const ocl_levels *levels,
                                  const ocl_tile_table *t, const cl_uint *of_cell,
                                  ocl_buffer *of_row) {
  const size_t rows = split->csr->rows;
  OCL_SCRATCH(numbers);
  OCL_TRY(
      ocl_upload_new(OCL_CARGO_OTHER, &numbers, of_cell, ocl_tile_table_size(t) * sizeof *of_cell));
  OCL_TRY(ocl_buffer_acquire(rows * sizeof(cl_uint), of_row));
  return OCL_LAUNCH(assign_tiles, rows, ocl_int(rows), ocl_int(part), TABLE(levels, t),
                    ocl_mem(numbers), ocl_mem(*of_row));
}

void ocl_tile_table_release(ocl_tile_table *t) {
  ocl_host_free(&t->cells);
}
