#include "kernels/vector/gather.h"

#include "kernels/runtime/launch.h"

extern const char gather_cl[];

OCL_KERNEL(gather_cl, gather);
OCL_KERNEL(gather_cl, scatter);
OCL_KERNEL(gather_cl, set_or_add);
OCL_KERNEL(gather_cl, gather_items);
OCL_KERNEL(gather_cl, add_items);

ocl_status ocl_gather(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count) {
  return OCL_LAUNCH(gather, count, ocl_int(count), ocl_mem(indices), OCL_SPAN(packed), OCL_SPAN(x));
}

ocl_status ocl_scatter(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count) {
  return OCL_LAUNCH(scatter, count, ocl_int(count), ocl_mem(indices), OCL_SPAN(packed),
                    OCL_SPAN(x));
}

ocl_status ocl_set_or_add(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count,
                          ocl_scalar a) {
  return OCL_LAUNCH(set_or_add, count, ocl_int(count), ocl_mem(indices), OCL_SPAN(packed),
                    OCL_SPAN(x), ocl_value(a));
}

#define ITEMS(size)                                                                                \
  ocl_int(count), ocl_mem(indices), ocl_int(first), ocl_int(size), ocl_mem(packed), ocl_mem(items)

ocl_status ocl_gather_items(ocl_buffer packed, ocl_buffer items, size_t words, size_t first,
                            ocl_buffer indices, size_t count) {
  return OCL_LAUNCH(gather_items, count * words, ITEMS(words));
}

ocl_status ocl_add_items(ocl_buffer packed, ocl_buffer items, size_t scalars, size_t first,
                         ocl_buffer indices, size_t count) {
  return OCL_LAUNCH(add_items, count * scalars, ITEMS(scalars));
}
