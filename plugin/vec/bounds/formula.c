#include "plugin/vec/bounds/formula.h"

#include "kernels/runtime/transfer.h"
#include "kernels/vector/bounds.h"
#include "plugin/vec/vec.h"

bool AreOnDevice(size_t count, const Vec vecs[]) {
  for (size_t i = 0; i < count; i++)
    if (!vecs[i] || !VecIsOpenCL(vecs[i]) || vecs[i]->map->N != vecs[0]->map->N) return false;
  return true;
}

static PetscErrorCode GetOperands(ocl_bounds_formula formula, Bounded on, VecBatch *batch,
                                  ocl_bounded *job) {
  const Vec vecs[OCL_BOUNDED_VECTORS] = {[OCL_BOUNDED_X] = on.x,
                                         [OCL_BOUNDED_LOWER] = on.lower,
                                         [OCL_BOUNDED_UPPER] = on.upper,
                                         [OCL_BOUNDED_G] = on.g,
                                         [OCL_BOUNDED_W] = on.w};
  PetscFunctionBegin;
  // TAO takes a gradient for zero below the machine's epsilon to the power 2/3.
  *job = (ocl_bounded){.formula = formula,
                       .tolerance = on.tolerance,
                       .least_gradient = PetscPowReal(PETSC_MACHINE_EPSILON, 2.0 / 3.0),
                       .largest = PETSC_INFINITY};
  PetscCall(VecBatchGet(OCL_BOUNDED_VECTORS, vecs, on.x->map->n, batch));
  PetscCall(PetscArraycpy(job->vectors, batch->vectors, OCL_BOUNDED_VECTORS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BoundedEvaluate(ocl_bounds_formula formula, Bounded on, Vec result) {
  ocl_bounded job;
  SCOPED_BATCH(batch);
  SCOPED_OPERANDS(written);
  PetscFunctionBegin;
  PetscCall(VecSetErrorIfLocked(result, 1));
  PetscCall(GetOperands(formula, on, &batch, &job));
  PetscCall(VecOperandGet(result, OCL_WRITE, on.x->map->n, &written[0]));
  PetscCallOpenCL(ocl_bounded_evaluate(&job, written[0].vector));
  PetscCall(VecOperandsRestore(1, written));
  PetscCall(VecOperandsRestore(batch.count, batch.operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BoundedSelect(ocl_bounds_formula formula, Bounded on, IS *set) {
  ocl_bounded job;
  size_t count = 0;
  OCL_SCRATCH(list);
  SCOPED_BATCH(batch);
  SCRATCH_ARRAY(PetscInt, indices);
  PetscFunctionBegin;
  PetscCall(GetOperands(formula, on, &batch, &job));
  PetscCallOpenCL(ocl_bounded_select(&job, &list, &count));
  PetscCall(VecOperandsRestore(batch.count, batch.operands));
  PetscCall(PetscMalloc1(count, &indices));
  PetscCallOpenCL(ocl_download_indices(OCL_CARGO_OTHER, indices, sizeof *indices, list, count));
  for (size_t i = 0; i < count; i++) indices[i] += on.x->map->rstart;
  PetscCall(ISCreateGeneral(PetscObjectComm((PetscObject)on.x), (PetscInt)count, indices,
                            PETSC_OWN_POINTER, set));
  indices = NULL; // the set has taken them
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BoundedSum(ocl_bounds_formula formula, Bounded on, double *sum) {
  ocl_bounded job;
  SCOPED_BATCH(batch);
  PetscFunctionBegin;
  PetscCall(GetOperands(formula, on, &batch, &job));
  PetscCallOpenCL(ocl_bounded_sum(&job, sum));
  PetscCall(VecOperandsRestore(batch.count, batch.operands));
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPI_DOUBLE, MPI_SUM, PetscObjectComm((PetscObject)on.x)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
