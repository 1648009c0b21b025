#include "kernels/vector/route.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/scratch.h"
#include "kernels/runtime/transfer.h"

#include <stdlib.h>

extern const char route_cl[];

static size_t list_length(const ocl_route *route) {
  return 2 * route->targets + 1 + route->edges;
}

static cl_uint at(const cl_uint *indices, size_t k) {
  return indices ? indices[k] : (cl_uint)k;
}

// A counting sort, which keeps the order of the edges of each target. `places` holds the number of
// edges of each possible target.
static void fill(ocl_route *route, const cl_uint *sources, const cl_uint *targets, cl_uint *places,
                 size_t range) {
  cl_uint *target = route->host, *start = target + route->targets;
  cl_uint *source = start + route->targets + 1, placed = 0;
  for (size_t index = 0; index < range; index++) {
    if (!places[index]) continue;
    *target++ = (cl_uint)index;
    *start++ = placed;
    placed += places[index];
    places[index] = start[-1];
  }
  *start = placed;
  for (size_t k = 0; k < route->edges; k++) source[places[at(targets, k)]++] = at(sources, k);
}

ocl_status ocl_route_create(size_t edges, const cl_uint *sources, const cl_uint *targets,
                            ocl_route *route) {
  size_t range = 1;
  OCL_SCRATCH_ARRAY(cl_uint, places);
  *route = (ocl_route){.edges = edges};
  for (size_t k = 0; k < edges; k++)
    if (at(targets, k) >= range) range = (size_t)at(targets, k) + 1;
  OCL_TRY(ocl_host_allocate(range, sizeof *places, &places));
  for (size_t k = 0; k < edges; k++) route->targets += places[at(targets, k)]++ == 0;
  route->host = malloc(list_length(route) * sizeof *route->host);
  if (!route->host) return OCL_OUT_OF_HOST_MEMORY();
  fill(route, sources, targets, places, range);
  return OCL_OK;
}

void ocl_route_destroy(ocl_route *route) {
  free(route->host);
  ocl_buffer_release(&route->device);
  *route = (ocl_route){0};
}

ocl_status ocl_route_apply(ocl_route *route, ocl_span from, ocl_span to, bool adds) {
  static const ocl_kernel kernel = {.source = route_cl, .name = "apply_route"};
  if (route->edges == 0) return OCL_OK;
  if (!route->device.mem) {
    const ocl_status status = ocl_upload_indices(OCL_CARGO_OTHER, &route->device, route->host,
                                                 sizeof *route->host, list_length(route));
    if (status != OCL_OK) ocl_buffer_release(&route->device);
    OCL_TRY(status);
  }
  return OCL_LAUNCH(kernel, route->targets, ocl_int(route->targets), ocl_mem(route->device),
                    ocl_int(adds), OCL_SPAN(from), OCL_SPAN(to));
}

#define APPLY_ON_HOST(real)                                                                        \
  for (size_t i = 0; i < route->targets; i++)                                                      \
    for (size_t k = start[i]; k < start[i + 1]; k++)                                               \
      for (size_t part = 0; part < parts; part++) {                                                \
        real *entry = (real *)to + route->host[i] * parts + part;                                  \
        const real value = ((const real *)from)[source[k] * parts + part];                         \
        *entry = adds ? *entry + value : value;                                                    \
      }

void ocl_route_apply_on_host(const ocl_route *route, ocl_precision precision, const void *from,
                             void *to, bool adds) {
  const cl_uint *start = route->host + route->targets, *source = start + route->targets + 1;
  const size_t parts = precision.is_complex ? 2 : 1;
  if (precision.is_double) {
    APPLY_ON_HOST(double)
  } else {
    APPLY_ON_HOST(float)
  }
}
