#include "kernels/coarsen/modes.h"

#include "kernels/sort/runs.h"
#include "kernels/sort/sort.h"

extern const char modes_cl[];

OCL_KERNEL(modes_cl, set_mode);
OCL_KERNEL(modes_cl, spread_modes);
OCL_KERNEL(modes_cl, copy_own_labels);
OCL_KERNEL(modes_cl, multiply_modes);
OCL_KERNEL(modes_cl, factor_modes);

ocl_status ocl_set_mode(ocl_buffer modes, size_t rows, size_t count, size_t mode, ocl_span vector,
                        size_t period, size_t phase) {
  return OCL_LAUNCH(set_mode, rows, ocl_int(rows), ocl_int(count), ocl_int(mode), OCL_SPAN(vector),
                    ocl_int(period), ocl_int(phase), ocl_mem(modes));
}

ocl_status ocl_spread_modes(ocl_level level, ocl_buffer weights, ocl_buffer modes, size_t count,
                            ocl_buffer *by_node) {
  OCL_TRY(ocl_acquire_by_node(level, level.block * count * ocl.scalar_bytes, by_node));
  return OCL_LAUNCH(spread_modes, level.matrix->rows * count, OCL_LEVEL(level), ocl_mem(weights),
                    ocl_int(count), ocl_mem(modes), ocl_mem(*by_node));
}

static ocl_status list_members(ocl_level level, ocl_aggregates aggregates, ocl_runs *members) {
  const size_t nodes = ocl_own_nodes(level);
  OCL_SCRATCH(keys);
  OCL_TRY(ocl_buffer_acquire(nodes * sizeof(cl_uint), &keys));
  OCL_TRY(OCL_LAUNCH(copy_own_labels, nodes, ocl_int(nodes), ocl_int(level.below),
                     ocl_mem(aggregates.labels), ocl_mem(keys)));
  OCL_TRY(ocl_sort_for_order(keys, sizeof(cl_uint), nodes, ocl_bits_for(aggregates.count),
                             &members->order));
  const ocl_sorted_keys sorted = {.keys = keys, .key_bytes = sizeof(cl_uint), .count = nodes};
  return ocl_find_numbered_runs(sorted, 0, aggregates.count, &members->starts);
}

ocl_status ocl_multiply_modes(ocl_level level, ocl_aggregates aggregates, ocl_buffer weights,
                              ocl_buffer by_node, size_t count, ocl_buffer *products) {
  __attribute__((cleanup(ocl_runs_release))) ocl_runs members = {0};
  const size_t entries = aggregates.count * count * count;
  OCL_TRY(list_members(level, aggregates, &members));
  OCL_TRY(ocl_buffer_acquire(entries * ocl.scalar_bytes, products));
  return OCL_LAUNCH(multiply_modes, entries, ocl_int(aggregates.count), ocl_mem(members.starts),
                    ocl_mem(members.order), ocl_int(level.block), ocl_int(level.below),
                    ocl_mem(weights), ocl_int(count), ocl_mem(by_node), ocl_mem(*products));
}

ocl_status ocl_factor_modes(ocl_buffer products, size_t first, size_t own, size_t count,
                            ocl_buffer *coarse_modes) {
  OCL_TRY(ocl_buffer_acquire(own * count * count * ocl.scalar_bytes, coarse_modes));
  return OCL_LAUNCH(factor_modes, own, ocl_int(first), ocl_int(own), ocl_int(count),
                    ocl_mem(products), ocl_mem(*coarse_modes));
}
