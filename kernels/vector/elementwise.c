#include "kernels/vector/elementwise.h"

#include "kernels/fusion/recorder.h"

ocl_status ocl_elementwise(const char *caller, ocl_elementwise_op op,
                           const ocl_vector vectors[OCL_ELEMENTWISE_VECTORS],
                           const ocl_scalar scalars[OCL_ELEMENTWISE_SCALARS]) {
  if (op == OCL_SET && ocl_vector_try_set_uniform(vectors[0], scalars[0])) return OCL_OK;
  const ocl_elementwise_row *row = &ocl_elementwise_rows[op];
  ocl_step step = {.kind = OCL_STEP_UPDATE,
                   .row = op,
                   .caller = caller,
                   .length = vectors[0].length,
                   .scalar_count = row->scalars};
  for (int j = 0; j < row->scalars; j++) step.scalars[j] = scalars[j];
  for (int i = 0; i < OCL_ELEMENTWISE_VECTORS; i++) {
    step.access[i] = row->access[i];
    OCL_TRY(ocl_device_open(vectors[i], row->access[i], &step.operands[i]));
  }
  OCL_TRY(ocl_record(&step));
  for (int i = 0; i < OCL_ELEMENTWISE_VECTORS; i++)
    OCL_TRY(ocl_device_close(vectors[i], row->access[i]));
  return OCL_OK;
}

ocl_status ocl_scale_span(const char *caller, ocl_span span, size_t length, ocl_scalar factor) {
  return ocl_record(&(ocl_step){.kind = OCL_STEP_UPDATE,
                                .row = OCL_SCALE,
                                .caller = caller,
                                .length = length,
                                .access = {OCL_WRITE, OCL_READ},
                                .operands = {span, span},
                                .scalar_count = 1,
                                .scalars = {factor}});
}
