#include "kernels/sparse/survey.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"

extern const char survey_cl[];

enum { LONGEST, FILLED, BROKEN_BLOCKS, FINDINGS }; // as in survey.cl
enum { LARGEST_BLOCK = 8 };

OCL_CSR_KERNEL(survey_cl, survey_rows);
OCL_CSR_KERNEL(survey_cl, mark_filled_rows);

ocl_status ocl_survey_pattern(const ocl_csr *csr, ocl_survey *survey) {
  cl_uint findings[FINDINGS] = {0};
  OCL_SCRATCH(on_device);
  OCL_TRY(ocl_upload_new(OCL_CARGO_OTHER, &on_device, findings, sizeof findings));
  OCL_TRY(OCL_LAUNCH(survey_rows, csr->rows, OCL_PATTERN(csr), ocl_int(LARGEST_BLOCK),
                     ocl_mem(on_device)));
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, findings, on_device, 0, sizeof findings));
  size_t block = findings[FILLED] ? LARGEST_BLOCK : 1;
  while (block > 1 && findings[BROKEN_BLOCKS] >> block & 1) block--;
  *survey = (ocl_survey){findings[LONGEST], findings[FILLED], block};
  return OCL_OK;
}

ocl_status ocl_list_filled_rows(const ocl_csr *csr, ocl_buffer *list) {
  size_t filled = 0;
  OCL_SCRATCH(marks);
  OCL_TRY(ocl_buffer_acquire((csr->rows + 1) * sizeof(cl_uint), &marks));
  OCL_TRY(OCL_LAUNCH(mark_filled_rows, csr->rows, OCL_PATTERN(csr), ocl_mem(marks)));
  return ocl_compact(marks, csr->rows, list, &filled);
}
