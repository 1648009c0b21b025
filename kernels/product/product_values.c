#include "kernels/product/product_values.h"

#include "kernels/runtime/launch.h"

#include <stdio.h>

extern const char product_values_cl[];

// Gathering searches a row of B for every entry of C, and mostly in vain if C's row is much longer.
enum { WASTE_OF_GATHERING = 16, SCATTERING_GROUP = 64, MOST_SCATTERING_GROUPS = 8192 };

#define FACTOR(f)                                                                                  \
  ocl_mem((f).pattern->row_start), ocl_mem((f).pattern->column), ocl_mem((f).value),               \
      ocl_int((f).piece.first)

ocl_status ocl_product_values(const ocl_product_job *job) {
  const ocl_csr *b = job->b.pattern;
  const ocl_piece rows = job->c.piece, inner = job->b.piece;
  if (rows.count == 0) return OCL_OK;
  const size_t row_count = rows.end_row - rows.first_row;
  const size_t longest_gathered = ocl.can.gpu_shaped && job->b_is_sorted
                                      ? WASTE_OF_GATHERING * ocl_ceil_div(b->entries, b->rows)
                                      : 0;
  const size_t group = ocl_min(SCATTERING_GROUP, (size_t)ocl.can.tile_group);
  const size_t rows_a_group = ocl_ceil_div(row_count, MOST_SCATTERING_GROUPS);
  char defines[96];
  (void)snprintf(defines, sizeof defines,
                 "#define HEIGHT %zu\n#define DEPTH %zu\n#define WIDTH %zu\n", job->height,
                 job->depth, job->width);
  const ocl_kernel gather = {
      .source = product_values_cl, .name = "gather_terms", .defines = defines, .group = (int)group};
  const ocl_kernel scatter = {.source = product_values_cl,
                              .name = "scatter_terms",
                              .defines = defines,
                              .group = (int)group};
#define JOB                                                                                        \
  FACTOR(job->a), FACTOR(job->b), FACTOR(job->c), ocl_int(rows.first_row), ocl_int(row_count),     \
      ocl_int(inner.first_row), ocl_int(inner.end_row < b->rows ? inner.end_row : CL_UINT_MAX),    \
      ocl_int(ocl_min(longest_gathered, CL_UINT_MAX))
  if (longest_gathered) OCL_TRY(OCL_LAUNCH(gather, rows.count, JOB, ocl_int(rows.count)));
  return OCL_LAUNCH(scatter, ocl_ceil_div(row_count, rows_a_group) * group, JOB,
                    ocl_int(rows_a_group));
}
