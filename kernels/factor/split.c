#include "kernels/factor/split.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"

extern const char split_cl[];

OCL_KERNEL(split_cl, find_bounds);
OCL_KERNEL(split_cl, multiply_part);

enum { LONGEST, IRREGULAR, FINDINGS }; // as in split.cl

ocl_status ocl_split_create(const ocl_csr *csr, const ocl_blocks *blocks, ocl_split *split) {
  cl_uint findings[FINDINGS] = {0};
  OCL_SCRATCH(on_device);
  split->csr = csr;
  OCL_TRY(ocl_buffer_acquire(csr->rows * sizeof(cl_uint2), &split->bounds));
  OCL_TRY(ocl_buffer_acquire_filled(FINDINGS, 0, &on_device));
  OCL_TRY(OCL_LAUNCH(find_bounds, csr->rows, OCL_PATTERN(csr), OCL_BLOCKS(blocks),
                     ocl_mem(split->bounds), ocl_mem(on_device)));
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, findings, on_device, 0, sizeof findings));
  split->longest_row = findings[LONGEST];
  split->is_regular = !findings[IRREGULAR];
  return OCL_OK;
}

ocl_status ocl_split_multiply(const ocl_split *split, ocl_part part, ocl_buffer values,
                              double factor, ocl_span x, ocl_span addend, ocl_span y) {
  return OCL_LAUNCH(multiply_part, split->csr->rows, OCL_SPLIT(split, part), ocl_mem(values),
                    ocl_value((ocl_scalar){factor, 0}), OCL_SPAN(x), OCL_SPAN(addend), OCL_SPAN(y));
}
