// Building a triangle's layout.
#include "kernels/factor/triangle.h"

#include "kernels/runtime/scratch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"
#include "kernels/sort/sort.h"

#include <stdlib.h>

extern const char triangle_cl[];

static ocl_kernel kernel_named(const char *name) {
  return ocl_triangle_kernel(triangle_cl, name, 0);
}

// Acquires `padding` for the empty places before each level.
static ocl_status lay_out_levels(const cl_uint *sizes, size_t count, ocl_triangle *t,
                                 ocl_buffer *padding) {
  const size_t slice = ocl_triangle_slice(), bytes = (count + 1) * sizeof(cl_uint);
  size_t rows = 0;
  OCL_SCRATCH_ARRAY(cl_uint, empty);
  t->level_count = count;
  OCL_TRY(ocl_host_allocate(count + 1, sizeof *t->level_start, &t->level_start));
  OCL_TRY(ocl_host_allocate(count + 1, sizeof *empty, &empty));
  for (size_t level = 0; level <= count; level++) {
    t->level_start[level] = (cl_uint)t->places;
    empty[level] = (cl_uint)(t->places - rows);
    rows += level < count ? sizes[level] : 0;
    t->places += level < count ? ocl_ceil_div(sizes[level], slice) * slice : 0;
  }
  if (t->places > INT32_MAX)
    return OCL_FAIL(OCL_ERROR_LIMIT,
                    "a triangle of %zu rows is too large. Spread the matrix over more ranks", rows);
  OCL_TRY(ocl_upload_new(OCL_CARGO_OTHER, &t->level_start_on_device, t->level_start, bytes));
  return ocl_upload_new(OCL_CARGO_OTHER, padding, empty, bytes);
}

// Acquires `order` for the rows by level, which stays empty in the CPU shape, and `place_of`.
static ocl_status place_rows(size_t rows, ocl_part part, ocl_levels *levels, ocl_triangle *t,
                             ocl_buffer *order, ocl_buffer *place_of) {
  const ocl_kernel kernel = kernel_named("place_rows");
  const cl_uint all = (cl_uint)rows;
  OCL_SCRATCH(padding);
  if (ocl.can.gpu_shaped) {
    OCL_TRY(lay_out_levels(levels->sizes, levels->count, t, &padding));
    OCL_TRY(ocl_sort_for_order(levels->of_row, sizeof(cl_uint), rows, ocl_bits_for(levels->count),
                               order));
  } else {
    OCL_TRY(lay_out_levels(&all, 1, t, &padding));
  }
  OCL_TRY(ocl_buffer_acquire_filled(t->places, CL_UINT_MAX, &t->row));
  OCL_TRY(ocl_buffer_acquire(rows * sizeof(cl_uint), place_of));
  return OCL_LAUNCH(kernel, rows, ocl_int(rows), ocl_int(part), ocl_mem(*order),
                    ocl_mem(levels->of_row), ocl_mem(padding), ocl_mem(t->row), ocl_mem(*place_of));
}

static ocl_status lay_out_slices(const ocl_split *split, ocl_part part, ocl_buffer place_of,
                                 ocl_triangle *t) {
  const ocl_kernel count_slots = kernel_named("count_slots"),
                   fill_slots = kernel_named("fill_slots");
  const size_t slice = ocl_triangle_slice(), slices = t->places / slice;
  size_t slots;
#define PLACES OCL_SPLIT(split, part), ocl_int(t->places), ocl_mem(t->row), ocl_mem(t->slice_start)
  OCL_TRY(ocl_buffer_acquire((slices + 1) * sizeof(cl_uint), &t->slice_start));
  OCL_TRY(OCL_LAUNCH(count_slots, slices, PLACES));
  OCL_TRY(ocl_scan_for_total(t->slice_start, slices, &slots));
  t->entries.count = slots * slice;
  OCL_TRY(ocl_buffer_acquire(t->entries.count * sizeof(cl_uint), &t->entries.input));
  OCL_TRY(ocl_buffer_acquire(t->entries.count * sizeof(cl_uint), &t->entries.source));
  OCL_TRY(ocl_buffer_acquire((t->places + 1) * ocl.scalar_bytes, &t->solved));
  return OCL_LAUNCH(fill_slots, t->places, PLACES, ocl_mem(place_of), ocl_mem(t->entries.input),
                    ocl_mem(t->entries.source));
}

ocl_status ocl_triangle_create(const ocl_split *split, ocl_part part, ocl_levels *levels,
                               ocl_tile_shape shape, ocl_triangle *t) {
  const bool has_tiles = shape.chunk_rows > 0;
  OCL_SCRATCH(tile_of);
  OCL_SCRATCH(order);
  OCL_SCRATCH(place_of);
  ocl_triangle_release(t);
  if (has_tiles) OCL_TRY(ocl_tile_layout_schedule(split, part, levels, shape, &t->tiles, &tile_of));
  OCL_TRY(place_rows(split->csr->rows, part, levels, t, &order, &place_of));
  const ocl_level_order by_level = {.row = order, .level = levels->of_row, .rank_of = place_of};
  OCL_TRY(has_tiles ? ocl_tile_layout_create(split, part, by_level, tile_of, &t->tiles, &t->entries)
                    : lay_out_slices(split, part, place_of, t));
  return ocl_buffer_acquire(t->entries.count * ocl.scalar_bytes, &t->entries.value);
}

ocl_status ocl_triangle_set_values(const ocl_triangle *t, ocl_buffer values) {
  const ocl_kernel kernel = kernel_named("fill_values");
  const ocl_sweep_entries *entries = &t->entries;
  return OCL_LAUNCH(kernel, entries->count, ocl_long((cl_long)entries->count),
                    ocl_mem(entries->source), ocl_mem(values), ocl_mem(entries->value));
}

void ocl_triangle_release(ocl_triangle *t) {
  ocl_buffer *buffers[] = {
      &t->level_start_on_device, &t->row,           &t->slice_start, &t->entries.input,
      &t->entries.source,        &t->entries.value, &t->solved};
  for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) ocl_buffer_release(buffers[i]);
  ocl_tile_layout_release(&t->tiles);
  free(t->level_start);
  *t = (ocl_triangle){0};
}
