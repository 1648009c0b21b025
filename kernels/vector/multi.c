#include "kernels/vector/multi.h"

#include "kernels/fusion/recorder.h"
#include "kernels/runtime/mailbox.h"
#include "kernels/vector/tiles.h"

#include <assert.h>

extern const char multi_dot_cl[];

static_assert((int)OCL_MULTI_VECTORS <= (int)OCL_MAX_RESULTS_PER_GROUP, "the dots must fit");

enum { LEADING_ARGS = 7, ALL_ARGS = LEADING_ARGS + OCL_MULTI_VECTORS };

#define DEFINES(batch, conjugates) "#define BATCH " #batch "\n#define CONJUGATES " #conjugates "\n"
static const char *const defines[2][2] = {{DEFINES(4, 0), DEFINES(4, 1)},
                                          {DEFINES(8, 0), DEFINES(8, 1)}};

static ocl_status open_many(size_t count, const ocl_vector *vectors, ocl_many *many) {
  assert(count <= OCL_MULTI_VECTORS);
  *many = (ocl_many){.count = count};
  for (size_t j = 0; j < count; j++)
    OCL_TRY(ocl_device_open(vectors[j], OCL_READ, &many->spans[j]));
  return OCL_OK;
}

// Several groups read each run of x, so no step that writes x could share this kernel.
ocl_status ocl_multi_dot(ocl_vector x, size_t count, const ocl_vector *ys, bool conjugates,
                         ocl_scalar *dots) {
  const bool flips = conjugates && ocl.settings.precision.is_complex;
  const ocl_tiling tiling = ocl_tile_for_many_dots(x.length);
  // Larger batches read x less often, which counts once the groups alone fill the device.
  const bool is_long = 4 * tiling.groups > 3 * (size_t)ocl.can.reduction_groups;
  const size_t batch = is_long ? 8 : 4;
  const ocl_kernel kernel = ocl_tiled_kernel(multi_dot_cl, "multi_dot", defines[is_long][flips]);
  cl_uint offsets[OCL_MULTI_VECTORS];
  ocl_many many;
  ocl_span span;
  ocl_buffer slots;
  OCL_TRY(ocl_device_open(x, OCL_READ, &span));
  OCL_TRY(open_many(count, ys, &many));
  OCL_TRY(ocl_mailbox_expect(tiling.groups * count, &slots));
  ocl_arg args[ALL_ARGS] = {ocl_int(x.length), ocl_int(tiling.run),
                            ocl_int(count),    OCL_SPAN(span),
                            ocl_mem(slots),    ocl_bytes(offsets, sizeof offsets)};
  for (size_t j = 0; j < OCL_MULTI_VECTORS; j++) {
    args[LEADING_ARGS + j] = ocl_mem(many.spans[j].buffer);
    offsets[j] = (cl_uint)many.spans[j].offset;
  }
  const ocl_extent extent = {.groups = tiling.groups * ocl_ceil_div(count, batch)};
  OCL_TRY(ocl_launch(&kernel, extent, args, ALL_ARGS));
  ocl.counters.entries_streamed += (count + 1) * x.length;
  return ocl_finish_reduction(tiling, count, 0, dots);
}

ocl_status ocl_multi_axpy(ocl_vector y, size_t count, const ocl_scalar *factors,
                          const ocl_vector *xs) {
  ocl_many many;
  ocl_step step = {.kind = OCL_STEP_MULTI_AXPY,
                   .caller = "VecMAXPY",
                   .length = y.length,
                   .access = {OCL_READ_WRITE},
                   .many = &many};
  OCL_TRY(ocl_device_open(y, OCL_READ_WRITE, &step.operands[OCL_W]));
  OCL_TRY(open_many(count, xs, &many));
  for (size_t j = 0; j < count; j++) many.factors[j] = factors[j];
  OCL_TRY(ocl_record(&step));
  return ocl_device_close(y, OCL_READ_WRITE);
}
