#include "kernels/product/pieces.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/scratch.h"
#include "kernels/runtime/transfer.h"

extern const char pieces_cl[];

OCL_KERNEL(pieces_cl, find_borders);

// A smaller piece would spend its time on launches.
enum { SMALLEST_PIECE = 1 << 22, SHARE_OF_ENTRIES = 4 };

size_t ocl_piece_size(size_t entries) {
  return ocl_min(ocl_max(entries / SHARE_OF_ENTRIES, SMALLEST_PIECE), ocl.can.largest_piece);
}

static ocl_status download_borders(const ocl_csr *pattern, size_t count, cl_uint2 borders[]) {
  OCL_SCRATCH(on_device);
  OCL_TRY(ocl_buffer_acquire((count + 1) * sizeof *borders, &on_device));
  OCL_TRY(OCL_LAUNCH(find_borders, count + 1, OCL_PATTERN(pattern), ocl_int(count),
                     ocl_mem(on_device)));
  return ocl_download(OCL_CARGO_OTHER, borders, on_device, 0, (count + 1) * sizeof *borders);
}

// Long rows may leave a piece without any, which is dropped.
ocl_status ocl_cut_pieces(const ocl_csr *pattern, size_t most, ocl_pieces *pieces) {
  const size_t count = ocl_max(ocl_ceil_div(pattern->entries, ocl_max(most, 1)), 1);
  OCL_SCRATCH_ARRAY(cl_uint2, borders);
  ocl_pieces_release(pieces);
  OCL_TRY(ocl_host_allocate(count + 1, sizeof *borders, &borders));
  borders[1] = (cl_uint2){{(cl_uint)pattern->rows, (cl_uint)pattern->entries}};
  if (count > 1) OCL_TRY(download_borders(pattern, count, borders));
  OCL_TRY(ocl_host_allocate(count, sizeof *pieces->list, &pieces->list));
  for (size_t i = 0; i < count; i++)
    if (i == 0 || borders[i].s[0] < borders[i + 1].s[0])
      pieces->list[pieces->count++] = (ocl_piece){.first_row = borders[i].s[0],
                                                  .end_row = borders[i + 1].s[0],
                                                  .first = borders[i].s[1],
                                                  .count = borders[i + 1].s[1] - borders[i].s[1]};
  return OCL_OK;
}

void ocl_pieces_release(ocl_pieces *pieces) {
  ocl_host_free(&pieces->list);
  pieces->count = 0;
}
