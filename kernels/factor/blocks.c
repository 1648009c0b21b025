#include "kernels/factor/blocks.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"

extern const char blocks_cl[];

OCL_KERNEL(blocks_cl, measure_blocks);
OCL_KERNEL(blocks_cl, invert_blocks);
OCL_KERNEL(blocks_cl, apply_blocks);
OCL_KERNEL(blocks_cl, scale_rows);

ocl_status ocl_blocks_create(size_t count, const void *sizes, size_t index_bytes, size_t size,
                             ocl_blocks *blocks) {
  size_t entries = 0;
  OCL_SCRATCH(given);
  ocl_blocks_release(blocks);
  if (sizes) OCL_TRY(ocl_upload_indices(OCL_CARGO_OTHER, &given, sizes, index_bytes, count));
  OCL_TRY(ocl_buffer_acquire((count + 1) * sizeof(cl_uint), &blocks->start));
  OCL_TRY(ocl_buffer_acquire((count + 1) * sizeof(cl_uint), &blocks->offset));
  OCL_TRY(OCL_LAUNCH(measure_blocks, count, ocl_int(count), ocl_mem(blocks->start),
                     ocl_mem(blocks->offset), ocl_mem(given), ocl_int(size)));
  OCL_TRY(ocl_scan_for_total(blocks->start, count, &blocks->rows));
  OCL_TRY(ocl_scan_for_total(blocks->offset, count, &entries));
  if (entries > INT32_MAX)
    return OCL_FAIL(OCL_ERROR_LIMIT,
                    "the diagonal blocks of one rank have more than 2^31 - 1 entries. "
                    "Spread the matrix over more ranks");
  blocks->count = count;
  return ocl_buffer_acquire(entries * ocl.scalar_bytes, &blocks->inverse);
}

void ocl_blocks_release(ocl_blocks *blocks) {
  ocl_buffer_release(&blocks->start);
  ocl_buffer_release(&blocks->offset);
  ocl_buffer_release(&blocks->inverse);
  *blocks = (ocl_blocks){0};
}

ocl_status ocl_blocks_invert(const ocl_blocks *blocks, const ocl_csr *csr, bool *is_singular) {
  size_t found = 0;
  OCL_SCRATCH(pivots);
  OCL_SCRATCH(flag);
  OCL_TRY(ocl_buffer_acquire(blocks->rows * sizeof(cl_uint), &pivots));
  OCL_TRY(ocl_buffer_acquire_filled(1, 0, &flag));
  OCL_TRY(OCL_LAUNCH(invert_blocks, blocks->count, OCL_BLOCKS(blocks), OCL_PATTERN(csr),
                     ocl_mem(csr->value), ocl_mem(blocks->inverse), ocl_mem(pivots),
                     ocl_mem(flag)));
  OCL_TRY(ocl_read_index(flag, 0, &found));
  *is_singular = found;
  return OCL_OK;
}

ocl_status ocl_blocks_apply(const ocl_blocks *blocks, bool transposes, ocl_span x, ocl_span y) {
  return OCL_LAUNCH(apply_blocks, blocks->rows, OCL_BLOCKS(blocks), ocl_int(blocks->rows),
                    ocl_mem(blocks->inverse), ocl_int(transposes), OCL_SPAN(x), OCL_SPAN(y));
}

ocl_status ocl_blocks_scale(const ocl_blocks *blocks, const ocl_csr *csr, ocl_buffer *scaled) {
  OCL_TRY(ocl_buffer_acquire(csr->entries * ocl.scalar_bytes, scaled));
  return OCL_LAUNCH(scale_rows, csr->entries, OCL_BLOCKS(blocks), OCL_PATTERN(csr),
                    ocl_int(csr->entries), ocl_mem(blocks->inverse), ocl_mem(csr->value),
                    ocl_mem(*scaled));
}
