#include "kernels/vector/tiles.h"

#include "kernels/runtime/mailbox.h"

#include <math.h>

static ocl_tiling tile(size_t length, size_t max_groups) {
  const size_t tile_length = (size_t)ocl.can.tile_group * (size_t)ocl.can.tile_items;
  const size_t tiles = ocl_max(ocl_ceil_div(ocl_ceil_div(length, tile_length), max_groups),
                               (size_t)ocl.can.tiles_per_group);
  const size_t run = tiles * tile_length;
  return (ocl_tiling){.run = run, .groups = ocl_ceil_div(length, run)};
}

ocl_tiling ocl_tile_for_update(size_t length) {
  return tile(length, INT32_MAX);
}

ocl_tiling ocl_tile_for_reduction(size_t length) {
  return tile(length, (size_t)ocl.can.reduction_groups);
}

// The host pays for each partial result, and the batches of vectors fill the device even so.
ocl_tiling ocl_tile_for_many_dots(size_t length) {
  enum { FEWEST_GROUPS = 64, TILES_A_GROUP = 8 };
  const size_t wanted = ocl_tile_for_update(length).groups / TILES_A_GROUP;
  return tile(length, ocl_min(ocl_max(wanted, FEWEST_GROUPS), (size_t)ocl.can.reduction_groups));
}

ocl_kernel ocl_tiled_kernel(const char *source, const char *name, const char *defines) {
  return (ocl_kernel){
      .source = source, .name = name, .defines = defines, .group = ocl.can.tile_group};
}

ocl_status ocl_finish_reduction(ocl_tiling tiling, size_t outputs, uint32_t maxima,
                                ocl_scalar *results) {
  const ocl_precision precision = ocl.settings.precision;
  const void *partials = NULL;
  for (size_t j = 0; j < outputs; j++) results[j] = (ocl_scalar){0, 0};
  if (tiling.groups > 0) OCL_TRY(ocl_mailbox_wait(&partials));
  for (size_t group = 0; group < tiling.groups; group++) {
    for (size_t j = 0; j < outputs; j++) {
      const ocl_scalar partial = ocl_scalar_load(precision, partials, group * outputs + j);
      if (!(maxima >> j & 1))
        results[j] = (ocl_scalar){results[j].re + partial.re, results[j].im + partial.im};
      else if (isnan(partial.re) || isgreater(partial.re, results[j].re))
        results[j] = partial;
    }
  }
  return OCL_OK;
}
