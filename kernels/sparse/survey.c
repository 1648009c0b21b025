#include "kernels/sparse/survey.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"

extern const char survey_cl[];

enum { LONGEST, FILLED, BROKEN_BLOCKS, FINDINGS }; // as in survey.cl
enum { LARGEST_BLOCK = 8 };

#define SURVEY_KERNEL(function)                                                                    \
  static const ocl_kernel function = {                                                             \
      .source = survey_cl, .name = #function, .library = csr_arguments_cl}
SURVEY_KERNEL(survey_rows);
SURVEY_KERNEL(mark_filled_rows);
SURVEY_KERNEL(list_filled_rows);

static ocl_status run_survey(const ocl_csr *csr, ocl_buffer *scratch, cl_uint findings[FINDINGS]) {
  const size_t bytes = FINDINGS * sizeof *findings;
  OCL_TRY(ocl_buffer_acquire(bytes, scratch));
  OCL_TRY(ocl_upload(OCL_CARGO_OTHER, *scratch, 0, findings, bytes));
  OCL_TRY(OCL_LAUNCH(survey_rows, csr->rows, OCL_PATTERN(csr), ocl_int(LARGEST_BLOCK),
                     ocl_mem(*scratch)));
  return ocl_download(OCL_CARGO_OTHER, findings, *scratch, 0, bytes);
}

ocl_status ocl_survey_pattern(const ocl_csr *csr, ocl_survey *survey) {
  cl_uint findings[FINDINGS] = {0};
  ocl_buffer scratch = {0};
  const ocl_status status = run_survey(csr, &scratch, findings);
  ocl_buffer_release(&scratch);
  size_t block = findings[FILLED] ? LARGEST_BLOCK : 1;
  while (block > 1 && findings[BROKEN_BLOCKS] >> block & 1) block--;
  *survey = (ocl_survey){findings[LONGEST], findings[FILLED], block};
  return status;
}

static ocl_status compact(const ocl_csr *csr, ocl_buffer *places, ocl_buffer list) {
  OCL_TRY(ocl_buffer_acquire((csr->rows + 1) * sizeof(cl_uint), places));
  OCL_TRY(OCL_LAUNCH(mark_filled_rows, csr->rows, OCL_PATTERN(csr), ocl_mem(*places)));
  OCL_TRY(ocl_scan(*places, csr->rows));
  return OCL_LAUNCH(list_filled_rows, csr->rows, OCL_PATTERN(csr), ocl_mem(*places), ocl_mem(list));
}

ocl_status ocl_list_filled_rows(const ocl_csr *csr, const ocl_survey *survey, ocl_buffer *list) {
  ocl_buffer places = {0};
  OCL_TRY(ocl_buffer_acquire(survey->filled_rows * sizeof(cl_uint), list));
  const ocl_status status = compact(csr, &places, *list);
  ocl_buffer_release(&places);
  return status;
}
