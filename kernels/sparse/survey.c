#include "kernels/sparse/survey.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"

extern const char survey_cl[];

enum { LONGEST, FILLED, FINDINGS }; // as in survey.cl

OCL_KERNEL(survey_cl, survey_rows);
OCL_KERNEL(survey_cl, mark_filled_rows);

ocl_status ocl_survey_pattern(const ocl_csr *csr, ocl_survey *survey) {
  cl_uint findings[FINDINGS] = {0};
  OCL_SCRATCH(on_device);
  OCL_TRY(ocl_upload_new(OCL_CARGO_OTHER, &on_device, findings, sizeof findings));
  OCL_TRY(OCL_LAUNCH(survey_rows, csr->rows, OCL_PATTERN(csr), ocl_mem(on_device)));
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, findings, on_device, 0, sizeof findings));
  *survey = (ocl_survey){.longest_row = findings[LONGEST], .filled_rows = findings[FILLED]};
  return OCL_OK;
}

ocl_status ocl_list_filled_rows(const ocl_csr *csr, ocl_buffer *list) {
  size_t filled = 0;
  OCL_SCRATCH(marks);
  OCL_TRY(ocl_buffer_acquire((csr->rows + 1) * sizeof(cl_uint), &marks));
  OCL_TRY(OCL_LAUNCH(mark_filled_rows, csr->rows, OCL_PATTERN(csr), ocl_mem(marks)));
  return ocl_compact(marks, csr->rows, list, &filled);
}
