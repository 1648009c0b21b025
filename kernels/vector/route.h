// A route carries entries of one array to entries of another. Several may arrive at one target, and
// are applied in the order given, so the host and the device find the same bits.
#ifndef OCL_ROUTE_H
#define OCL_ROUTE_H

#include "kernels/runtime/array.h"

typedef struct {
  size_t edges, targets;
  // One list: each target's index, then where its edges start and the end, then each edge's source.
  cl_uint *host;
  ocl_buffer device; // made on first use
} ocl_route;

// Creates a route whose edge k runs from sources[k] to targets[k]. NULL stands for 0, 1, 2 and so
// on. The lists are copied, and the caller must destroy the route.
ocl_status ocl_route_create(size_t edges, const cl_uint *sources, const cl_uint *targets,
                            ocl_route *route);

// Releases the route's lists and zeroes the struct.
void ocl_route_destroy(ocl_route *route);

// Queues the route on the device: each edge replaces its target, or adds to it if `adds` is set.
// The first use uploads the lists.
ocl_status ocl_route_apply(ocl_route *route, ocl_span from, ocl_span to, bool adds);

// Does the same as ocl_route_apply() between two host arrays of scalars in that precision.
void ocl_route_apply_on_host(const ocl_route *route, ocl_precision precision, const void *from,
                             void *to, bool adds);

#endif
