// Moving chosen entries between a vector and a packed list. `indices` holds `count` indices.
#ifndef OCL_GATHER_H
#define OCL_GATHER_H

#include "kernels/runtime/array.h"

// packed[i] = x[indices[i]]
ocl_status ocl_gather(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count);

// x[indices[i]] = packed[i], where no index repeats.
ocl_status ocl_scatter(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count);

// For arrays whose items have several 32-bit words, or several scalars. The indices count from the
// item `first`. The second adds the packed items to the array's, and no index repeats.
ocl_status ocl_gather_items(ocl_buffer packed, ocl_buffer items, size_t words, size_t first,
                            ocl_buffer indices, size_t count);
ocl_status ocl_add_items(ocl_buffer packed, ocl_buffer items, size_t scalars, size_t first,
                         ocl_buffer indices, size_t count);

#endif
