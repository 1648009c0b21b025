// A pass counts the digits in each run of tiles, scans the counts, and moves the keys a tile at a
// time. No group waits for another.
#include "kernels/sort/sort.h"

#include "kernels/runtime/launch.h"
#include "kernels/sort/scan.h"

#include <stdio.h>

extern const char sort_tiles_cl[], sort_serial_cl[];

enum {
  DIGIT_BITS = 8,
  DIGITS = 1 << DIGIT_BITS,
  LARGEST_TEAM = 32, // as its members have a bit each in a word
  MAX_ITEMS = 24,
  RUN_TILES = 8,
  SERIAL_TILE = 1 << 15
};

typedef struct {
  size_t group, tiles, runs;
  char defines[256];
} sort_shape;

typedef struct {
  ocl_buffer keys, values;
} sort_side;

static size_t team_size(void) {
  return ocl_min(LARGEST_TEAM,
                 (size_t)(ocl.can.sub_group ? ocl.can.sub_group : ocl.can.tile_group));
}

// As many keys a work-item as local memory holds beside the counters of sort_tiles.cl.
static size_t items_for(const ocl_sort_job *job, size_t group) {
  const size_t counters = (group / team_size() + 3) * DIGITS * sizeof(cl_uint);
  const size_t widest = ocl_max(job->key_bytes, job->value_bytes);
  size_t items = MAX_ITEMS;
  while (items > 1 && counters + items * group * widest > ocl.can.local_memory) items--;
  return items;
}

static sort_shape shape_for(const ocl_sort_job *job, size_t group) {
  const size_t tile = group > 1 ? group * items_for(job, group) : SERIAL_TILE,
               run_tiles = group > 1 ? RUN_TILES : 1;
  sort_shape shape = {.group = group, .tiles = ocl_ceil_div(job->count, tile)};
  shape.runs = ocl_ceil_div(shape.tiles, run_tiles);
  (void)snprintf(shape.defines, sizeof shape.defines,
                 "#define KIND %d\n#define KEY_BYTES %zu\n#define VALUE_BYTES %zu\n"
                 "#define DIGITS %d\n#define TEAM %zu\n#define TILE %zuu\n#define RUN_TILES %zu\n",
                 job->kind, job->key_bytes, job->value_bytes, DIGITS, team_size(), tile, run_tiles);
  return shape;
}

static ocl_kernel kernel_for(const sort_shape *shape, const char *name) {
  return (ocl_kernel){.source = shape->group > 1 ? sort_tiles_cl : sort_serial_cl,
                      .name = name,
                      .defines = shape->defines,
                      .group = (int)shape->group};
}

// A work-item of move_keys() has its keys in registers, so smaller groups take smaller tiles.
static ocl_status choose_shape(const ocl_sort_job *job, sort_shape *shape) {
  size_t group = (size_t)ocl.can.tile_group;
  do {
    *shape = shape_for(job, group);
    const ocl_kernel move_keys = kernel_for(shape, "move_keys");
    OCL_TRY(ocl_allowed_group(&move_keys, &group));
  } while (group < shape->group);
  return OCL_OK;
}

static ocl_status run_pass(size_t count, const sort_shape *shape, int shift, int bits,
                           sort_side from, sort_side to) {
  const ocl_kernel count_digits = kernel_for(shape, "count_digits");
  const ocl_kernel move_keys = kernel_for(shape, "move_keys");
  OCL_SCRATCH(of_runs);
  OCL_SCRATCH(of_tiles);
  OCL_TRY(ocl_buffer_acquire((DIGITS * shape->runs + 1) * sizeof(cl_uint), &of_runs));
  OCL_TRY(ocl_buffer_acquire(DIGITS * shape->tiles * sizeof(cl_uint), &of_tiles));
#define PASS                                                                                       \
  ocl_int(count), ocl_int(shape->runs), ocl_int((size_t)shift), ocl_int((1U << bits) - 1),         \
      ocl_mem(of_runs), ocl_mem(of_tiles), ocl_mem(from.keys)
  OCL_TRY(OCL_LAUNCH_GROUPS(count_digits, shape->runs, PASS));
  OCL_TRY(ocl_scan(of_runs, DIGITS * shape->runs));
  return OCL_LAUNCH_GROUPS(move_keys, shape->tiles, PASS, ocl_mem(from.values), ocl_mem(to.keys),
                           ocl_mem(to.values));
}

ocl_status ocl_sort(const ocl_sort_job *job) {
  const int bits = job->end_bit - job->begin_bit;
  const int passes = bits ? (bits + DIGIT_BITS - 1) / DIGIT_BITS : job->numbers_values;
  if (job->count > INT32_MAX)
    return OCL_FAIL(OCL_ERROR_LIMIT, "a sort of %zu keys on one rank exceeds the limit of 2^31 - 1",
                    job->count);
  if (job->count == 0 || passes == 0) return OCL_OK;

  sort_shape shape;
  OCL_SCRATCH(keys);
  OCL_SCRATCH(values);
  OCL_TRY(choose_shape(job, &shape));
  OCL_TRY(ocl_buffer_acquire(job->count * job->key_bytes, &keys));
  OCL_TRY(ocl_buffer_acquire(job->count * job->value_bytes, &values));
  const sort_side sides[] = {{.keys = job->keys, .values = job->values},
                             {.keys = keys, .values = values}};
  for (int pass = 0; pass < passes; pass++) {
    const int low = bits * pass / passes, high = bits * (pass + 1) / passes;
    sort_side from = sides[pass % 2];
    if (pass == 0 && job->numbers_values) from.values = (ocl_buffer){0};
    OCL_TRY(
        run_pass(job->count, &shape, job->begin_bit + low, high - low, from, sides[1 - pass % 2]));
  }
  if (passes % 2 == 0) return OCL_OK;
  OCL_TRY(ocl_buffer_copy(keys, job->keys, 0, job->count * job->key_bytes));
  return ocl_buffer_copy(values, job->values, 0, job->count * job->value_bytes);
}

ocl_status ocl_sort_for_order(ocl_buffer keys, size_t key_bytes, size_t count, int bits,
                              ocl_buffer *order) {
  OCL_TRY(ocl_buffer_acquire(count * sizeof(cl_uint), order));
  return ocl_sort(&(ocl_sort_job){.count = count,
                                  .keys = keys,
                                  .values = *order,
                                  .key_bytes = key_bytes,
                                  .value_bytes = sizeof(cl_uint),
                                  .end_bit = bits,
                                  .numbers_values = true});
}
