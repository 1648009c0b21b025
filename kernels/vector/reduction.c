#include "kernels/vector/reduction.h"

#include "kernels/fusion/recorder.h"

ocl_status ocl_reduce(ocl_reduction_op op, ocl_vector x, ocl_vector y, ocl_scalar *results) {
  ocl_step step = {
      .kind = OCL_STEP_REDUCTION, .row = op, .caller = "reduction", .length = x.length};
  step.access[OCL_X] = OCL_READ;
  step.access[OCL_Y] = ocl_reduction_rows[op].vectors > 1 ? OCL_READ : OCL_UNUSED;
  OCL_TRY(ocl_device_open(x, step.access[OCL_X], &step.operands[OCL_X]));
  OCL_TRY(ocl_device_open(y, step.access[OCL_Y], &step.operands[OCL_Y]));
  return ocl_record_reduction(&step, results);
}
