// Moving chosen entries between a vector and a packed list. `indices` holds `count` indices.
#ifndef OCL_GATHER_H
#define OCL_GATHER_H

#include "kernels/runtime/array.h"

// packed[i] = x[indices[i]]
ocl_status ocl_gather(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count);

// x[indices[i]] = packed[i], where no index repeats.
ocl_status ocl_scatter(ocl_span packed, ocl_span x, ocl_buffer indices, size_t count);

#endif
