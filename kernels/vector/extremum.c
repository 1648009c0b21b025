#include "kernels/vector/extremum.h"

#include "kernels/runtime/mailbox.h"
#include "kernels/vector/tiles.h"

#include <math.h>

extern const char extremum_cl[];

// A group publishes its value and the two halves of its index, which single precision can hold.
enum { SLOTS = 3, HALF = 1 << 16 };

static ocl_extremum load_partial(const void *partials, size_t group) {
  double slots[SLOTS];
  for (size_t j = 0; j < SLOTS; j++)
    slots[j] = ocl_scalar_load(ocl.settings.precision, partials, group * SLOTS + j).re;
  return (ocl_extremum){.value = slots[0], .index = (long)slots[1] * HALF + (long)slots[2]};
}

ocl_status ocl_find_extremum(ocl_vector x, bool largest, ocl_extremum *found) {
  const ocl_kernel kernel = ocl_tiled_kernel(extremum_cl, "find_largest", NULL);
  const ocl_tiling tiling = ocl_tile_for_reduction(x.length);
  const ocl_scalar sign = {largest ? 1 : -1, 0};
  const void *partials = NULL;
  ocl_span span;
  ocl_buffer slots;
  *found = (ocl_extremum){.value = 0, .index = -1};
  if (x.length == 0) return OCL_OK;
  OCL_TRY(ocl_device_open(x, OCL_READ, &span));
  OCL_TRY(ocl_mailbox_expect(tiling.groups * SLOTS, &slots));
  OCL_TRY(OCL_LAUNCH_GROUPS(kernel, tiling.groups, ocl_int(x.length), ocl_int(tiling.run),
                            OCL_SPAN(span), ocl_value(sign), ocl_mem(slots)));
  OCL_TRY(ocl_mailbox_wait(&partials));

  *found = load_partial(partials, 0);
  for (size_t group = 1; group < tiling.groups; group++) {
    const ocl_extremum partial = load_partial(partials, group);
    const bool is_earlier = partial.value == found->value && partial.index < found->index;
    if (isgreater(partial.value, found->value) || is_earlier) *found = partial;
  }
  found->value *= sign.re;
  return OCL_OK;
}
