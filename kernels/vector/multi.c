#include "kernels/vector/multi.h"

#include "kernels/runtime/mailbox.h"
#include "kernels/vector/tiles.h"

#include <assert.h>

extern const char multi_dot_cl[], multi_axpy_cl[];

static_assert((int)OCL_MULTI_VECTORS <= (int)OCL_MAX_RESULTS_PER_GROUP, "the dots must fit");

enum { DOT_BATCH = 8, LEADING_ARGS = 7, ALL_ARGS = LEADING_ARGS + OCL_MULTI_VECTORS };

// OpenCL 1.2 has no arrays of buffers, so each vector is an argument, and MANY() names them all.
#define MANY_DEFINES                                                                               \
  "#define FOUR(f, i, j, k, l) f(i) f(j) f(k) f(l)\n"                                              \
  "#define MANY(f) FOUR(f, 0, 1, 2, 3) FOUR(f, 4, 5, 6, 7) FOUR(f, 8, 9, 10, 11) "                 \
  "FOUR(f, 12, 13, 14, 15) FOUR(f, 16, 17, 18, 19) FOUR(f, 20, 21, 22, 23) "                       \
  "FOUR(f, 24, 25, 26, 27) FOUR(f, 28, 29, 30, 31)\n"                                              \
  "#define PARAMETER(j) , global const scalar *many##j\n"                                          \
  "typedef struct { index_t of[32]; } many_offsets;\n"

// Both kernels take: n, run, count, the one vector, an argument of their own, and the many.
static ocl_status launch(const ocl_kernel *kernel, ocl_tiling tiling, size_t batches,
                         ocl_vector one, ocl_access access, ocl_arg own, size_t count,
                         const ocl_vector *many) {
  cl_uint offsets[OCL_MULTI_VECTORS];
  ocl_span span;
  OCL_TRY(ocl_device_open(one, access, &span));
  ocl_arg args[ALL_ARGS] = {ocl_int(one.length),
                            ocl_int(tiling.run),
                            ocl_int(count),
                            OCL_SPAN(span),
                            own,
                            ocl_bytes(offsets, sizeof offsets)};
  for (size_t j = 0; j < OCL_MULTI_VECTORS; j++) {
    OCL_TRY(ocl_device_open(j < count ? many[j] : (ocl_vector){0}, OCL_READ, &span));
    args[LEADING_ARGS + j] = ocl_mem(span.buffer);
    offsets[j] = (cl_uint)span.offset;
  }
  OCL_TRY(ocl_launch(kernel, tiling.work_items * batches, args, ALL_ARGS));
  return ocl_device_close(one, access);
}

ocl_status ocl_multi_dot(ocl_vector x, size_t count, const ocl_vector *ys, bool conjugates,
                         ocl_scalar *dots) {
  const bool flips = conjugates && ocl.settings.precision.is_complex;
  const ocl_kernel kernel = ocl_tiled_kernel(multi_dot_cl, "multi_dot",
                                             flips ? MANY_DEFINES "#define CONJUGATES 1\n"
                                                   : MANY_DEFINES "#define CONJUGATES 0\n");
  const ocl_tiling tiling = ocl_tile_for_reduction(x.length);
  ocl_buffer slots;
  assert(count <= OCL_MULTI_VECTORS);
  OCL_TRY(ocl_mailbox_expect(tiling.groups * count, &slots));
  OCL_TRY(launch(&kernel, tiling, ocl_ceil_div(count, DOT_BATCH), x, OCL_READ, ocl_mem(slots),
                 count, ys));
  return ocl_finish_reduction(tiling, count, 0, dots);
}

ocl_status ocl_multi_axpy(ocl_vector y, size_t count, const ocl_scalar *factors,
                          const ocl_vector *xs) {
  const ocl_kernel kernel = ocl_tiled_kernel(multi_axpy_cl, "multi_axpy", MANY_DEFINES);
  cl_double2 packed[OCL_MULTI_VECTORS] = {0};
  assert(count <= OCL_MULTI_VECTORS);
  for (size_t j = 0; j < count; j++)
    ocl_scalar_store(ocl.settings.precision, packed, j, factors[j]);
  return launch(&kernel, ocl_tile_for_update(y.length), 1, y, OCL_READ_WRITE,
                ocl_bytes(packed, OCL_MULTI_VECTORS * ocl.scalar_bytes), count, xs);
}
