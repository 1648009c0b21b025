// Moving chosen entries between a vector and a packed list. `indices` holds `count` indices.
#ifndef OCL_GATHER_H
#define OCL_GATHER_H

#include "kernels/runtime/array.h"

// Queues packed[i] = x[indices[i]].
ocl_status ocl_gather(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count);

// Queues x[indices[i]] = packed[i]. No index may repeat.
ocl_status ocl_scatter(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count);

// Queues x[indices[i]] += a packed[i], or x[indices[i]] = a if `packed` is a null span. No index
// may repeat.
ocl_status ocl_set_or_add(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count,
                          ocl_scalar a);

// Queues packed[i] = items[first + indices[i]], for items of `words` 32-bit words each.
ocl_status ocl_gather_items(ocl_buffer packed, ocl_buffer items, size_t words, size_t first,
                            ocl_buffer indices, size_t count);

// Queues items[first + indices[i]] += packed[i], for items of `scalars` scalars each. No index may
// repeat.
ocl_status ocl_add_items(ocl_buffer packed, ocl_buffer items, size_t scalars, size_t first,
                         ocl_buffer indices, size_t count);

#endif
