#include "kernels/product/product_values.h"

#include "kernels/runtime/launch.h"

#include <stdio.h>

extern const char product_values_cl[], accumulate_cl[];

// A barrier holds up a whole group, so these kernels have small ones.
enum { SMALL_GROUP = 64, MOST_SCATTERING_GROUPS = 8192 };

// As accumulate.cl needs.
enum { ENTRIES_AN_ITEM = 6, FEWEST_LANES = 4 };

// Gathering searches a row of B for every entry of C, and mostly in vain if C's row is much longer.
// With few terms, that still costs less than scattering.
enum { WASTE_OF_GATHERING = 16, FEWEST_SCATTERED_TERMS = 17 };

// The rows of C that are left to scatter_terms(); see SHARE in product_values.cl.
typedef struct {
  size_t longest, fewest_terms;
} scattered_rows;

#define FACTOR(f)                                                                                  \
  ocl_mem((f).pattern->row_start), ocl_mem((f).pattern->column), ocl_mem((f).value),               \
      ocl_int((f).piece.first)

#define JOB(job)                                                                                   \
  FACTOR((job)->a), FACTOR((job)->b), FACTOR((job)->c), ocl_int((job)->c.piece.first_row),         \
      ocl_int(rows_of(job)), ocl_int((job)->b.piece.first_row),                                    \
      ocl_int((job)->b.piece.end_row < (job)->b.pattern->rows ? (job)->b.piece.end_row             \
                                                              : CL_UINT_MAX)

static size_t rows_of(const ocl_product_job *job) {
  return job->c.piece.end_row - job->c.piece.first_row;
}

static size_t group_size(void) {
  return ocl_min(SMALL_GROUP, (size_t)ocl.can.tile_group);
}

static size_t mean_row(const ocl_csr *csr) {
  return ocl_ceil_div(csr->entries, csr->rows);
}

// A team should cover four fifths of B's mean row at once, and a group's rows of C should fit its
// room together, with a fifth to spare.
static size_t lanes_for(const ocl_product_job *job, size_t group) {
  const size_t of_b = mean_row(job->b.pattern), of_c = mean_row(job->c.pattern);
  size_t lanes = FEWEST_LANES;
  while (lanes < group && (5 * lanes < 4 * of_b || 5 * ENTRIES_AN_ITEM * lanes < 6 * of_c))
    lanes *= 2;
  return lanes;
}

static ocl_status accumulate(const ocl_product_job *job, scattered_rows *rest) {
  char defines[64];
  ocl_kernel kernel = {.source = accumulate_cl, .name = "accumulate_rows", .defines = defines};
  size_t group = group_size(), lanes;
  do {
    kernel.group = (int)group;
    lanes = lanes_for(job, group);
    (void)snprintf(defines, sizeof defines, "#define ENTRIES_AN_ITEM %d\n#define AHEAD_IN_ROW %d\n",
                   ENTRIES_AN_ITEM, mean_row(job->b.pattern) < lanes ? 1 : 2);
    OCL_TRY(ocl_allowed_group(&kernel, &group));
  } while (group < ocl_group_of(&kernel));
  *rest = (scattered_rows){.longest = group * ENTRIES_AN_ITEM};
  return OCL_LAUNCH(kernel, rows_of(job) * lanes, JOB(job), ocl_int(lanes));
}

// The columns of a tile that a work-item takes.
static size_t slat_of(const ocl_product_job *job) {
  return job->width > 3 && job->width % 2 == 0 ? job->width / 2 : job->width;
}

static ocl_status launch_on_tiles(const ocl_product_job *job, const char *name, ocl_extent extent,
                                  scattered_rows rest, size_t last_argument) {
  char defines[96];
  (void)snprintf(defines, sizeof defines,
                 "#define HEIGHT %zu\n#define DEPTH %zu\n#define WIDTH %zu\n#define SLAT %zu\n",
                 job->height, job->depth, job->width, slat_of(job));
  const ocl_kernel kernel = {
      .source = product_values_cl, .name = name, .defines = defines, .group = (int)group_size()};
  return ocl_launch(&kernel, extent,
                    OCL_ARGS(JOB(job), ocl_int(ocl_min(rest.longest, CL_UINT_MAX)),
                             ocl_int(rest.fewest_terms), ocl_int(last_argument)));
}

static ocl_status gather(const ocl_product_job *job, scattered_rows *rest) {
  *rest = (scattered_rows){.longest = WASTE_OF_GATHERING * mean_row(job->b.pattern),
                           .fewest_terms = FEWEST_SCATTERED_TERMS};
  const ocl_extent slats = {.work_items = job->c.piece.count * (job->width / slat_of(job))};
  return launch_on_tiles(job, "gather_terms", slats, *rest, job->c.piece.count);
}

ocl_status ocl_product_values(const ocl_product_job *job) {
  const bool has_tiles = job->height * job->depth * job->width > 1;
  scattered_rows rest = {0};
  if (job->c.piece.count == 0) return OCL_OK;
  if (!has_tiles && group_size() >= FEWEST_LANES)
    OCL_TRY(accumulate(job, &rest));
  else if (ocl.can.gpu_shaped && job->b_is_sorted)
    OCL_TRY(gather(job, &rest));
  if (job->longest_row <= rest.longest) return OCL_OK;
  const size_t rows_a_group = ocl_ceil_div(rows_of(job), MOST_SCATTERING_GROUPS);
  const ocl_extent extent = {.groups = ocl_ceil_div(rows_of(job), rows_a_group)};
  return launch_on_tiles(job, "scatter_terms", extent, rest, rows_a_group);
}
