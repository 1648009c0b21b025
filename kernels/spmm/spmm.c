#include "kernels/spmm/spmm.h"

#include "kernels/runtime/launch.h"

extern const char spmm_cl[];

enum { ROWS_PER_CORE_TASK = 16, MOST_STAGED = 8 };

// The arguments that a kernel declares with COLUMNS(). The first column stands in for those that
// are absent, so that the kernels' inner loops need no test.
#define COLUMN(columns, j) OCL_SPAN((columns)->spans[(j) < (columns)->count ? (j) : 0])
#define COLUMNS(columns)                                                                           \
  COLUMN(columns, 0), COLUMN(columns, 1), COLUMN(columns, 2), COLUMN(columns, 3),                  \
      COLUMN(columns, 4), COLUMN(columns, 5), COLUMN(columns, 6), COLUMN(columns, 7)

// A group should find about as many entries in its rows as it can stage at once. So the longer the
// rows, the fewer a group takes, and the fewer columns are left for each of its work-items.
// `share` counts those columns, and `staged` the entries that a work-item loads for a chunk.
#define VARIANT(longest, share, staged)                                                            \
  { longest, share, "#define SHARE " #share "\n#define STAGED " #staged "\n" }
static const struct {
  size_t longest_mean_row, share;
  const char *defines;
} variants[] = {VARIANT(4, 8, 4), VARIANT(8, 4, 4), VARIANT(32, 2, 8), VARIANT(SIZE_MAX, 1, 8)};

static size_t variant_for(const ocl_csr *csr) {
  size_t i = 0;
  while (ocl_ceil_div(csr->entries, csr->rows) > variants[i].longest_mean_row) i++;
  return i;
}

// A complex kernel stages half as many entries.
static bool can_stage(void) {
  const size_t staged = ocl.settings.precision.is_complex ? MOST_STAGED / 2 : MOST_STAGED;
  const size_t bytes = (size_t)ocl.can.group * staged * (ocl.scalar_bytes + sizeof(cl_uint));
  return ocl.can.gpu_shaped && ocl.can.group >= OCL_SPMM_WIDTH && bytes <= ocl.can.local_memory;
}

#define PRODUCT                                                                                    \
  OCL_PATTERN(csr), ocl_mem(csr->value), ocl_int(x->count), ocl_int(adds), ocl_int(x->step),       \
      COLUMNS(x), COLUMNS(z)

static ocl_status launch_staged(const ocl_csr *csr, const ocl_columns *x, bool adds,
                                const ocl_columns *z) {
  const size_t i = variant_for(csr);
  const ocl_kernel kernel = {
      .source = spmm_cl, .name = "multiply_staged", .defines = variants[i].defines};
  size_t group;
  OCL_TRY(ocl_actual_group(&kernel, &group));
  const size_t rows_per_group = group * variants[i].share / OCL_SPMM_WIDTH;
  return OCL_LAUNCH_GROUPS(kernel, ocl_ceil_div(csr->rows, rows_per_group), PRODUCT);
}

ocl_status ocl_spmm(const ocl_csr *csr, const ocl_columns *x, bool adds, const ocl_columns *z) {
  OCL_KERNEL(spmm_cl, multiply_runs);
  if (!csr->rows || !x->count || (adds && !csr->entries)) return OCL_OK;
  if (can_stage()) return launch_staged(csr, x, adds, z);
  return OCL_LAUNCH(multiply_runs, ocl_ceil_div(csr->rows, ROWS_PER_CORE_TASK), PRODUCT,
                    ocl_int(ROWS_PER_CORE_TASK));
}

ocl_status ocl_gather_columns(const ocl_columns *packed, const ocl_columns *x, ocl_buffer indices,
                              size_t count) {
  OCL_KERNEL(spmm_cl, gather_columns);
  return OCL_LAUNCH(gather_columns, count, ocl_int(count), ocl_mem(indices), ocl_int(x->count),
                    ocl_int(packed->step), COLUMNS(packed), COLUMNS(x));
}
