// MatAXPY() for patterns that may differ, as an assembly from the entries of both matrices.
#include "kernels/vector/elementwise.h"
#include "plugin/device.h"
#include "plugin/mat/entries.h"
#include "plugin/mat/plan.h"

static void PlanRelease(MatPlan *plan) {
  (void)AssemblyDestroy(&plan->assembly);
}

static PetscErrorCode Analyse(const Mat terms[2], const DistributedRows rows[2], MatPlan *plan,
                              ocl_coo_pattern *pattern) {
  const size_t first = DistributedEntries(rows[0]);
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  list =
      (ocl_coo_list){.count = first + DistributedEntries(rows[1]), .index_bytes = sizeof(int64_t)};
  PetscCallOpenCL(ocl_coo_list_acquire(&list));
  for (int i = 0; i < 2; i++) PetscCall(MatListEntries(terms[i], rows[i], i ? first : 0, &list));
  PetscCall(MatPlanAnalyse(MatAssemblyTarget(terms[0]), &list, plan, pattern));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ListValues(const DistributedRows rows[2], PetscScalar a, ocl_buffer *values) {
  const size_t of_y = DistributedEntries(rows[0]), of_x = DistributedEntries(rows[1]);
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_buffer_acquire((of_y + of_x) * sizeof a, values));
  for (int i = 0; i < 2; i++) PetscCall(MatListValues(rows[i], i ? of_y : 0, *values));
  PetscCallOpenCL(ocl_scale_span("MatAXPY", (ocl_span){*values, of_y}, of_x, ScalarToDevice(a)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReplaceBySum(Mat Y, const MatPlan *plan, ocl_coo_pattern *pattern,
                                   ocl_buffer values) {
  Mat sum;
  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm((PetscObject)Y), &sum));
  PetscCall(MatSetLayouts(sum, Y->rmap, Y->cmap));
  PetscCall(MatSetType(sum, ((PetscObject)Y)->type_name));
  sum->nonzerostate = Y->nonzerostate; // from which the new pattern raises it
  PetscCall(MatTakePattern(sum, pattern));
  PetscCall(MatPlanAssemble(sum, plan, values));
  PetscCall(MatReplaceInsides(Y, sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock decides what it means if a pattern that should be a subset is none.
static PetscErrorCode AddOnDevice(Mat Y, PetscScalar a, Mat X, MatStructure structure,
                                  bool *is_done) {
  __attribute__((cleanup(PlanRelease))) MatPlan plan = {0};
  const Mat terms[] = {Y, X};
  DistributedRows rows[2];
  OCL_SCRATCH_PATTERN(pattern);
  OCL_SCRATCH(values);
  PetscFunctionBegin;
  for (int i = 0; i < 2; i++) PetscCall(MatGetDeviceRows(terms[i], &rows[i]));
  PetscCall(Analyse(terms, rows, &plan, &pattern));
  int grows = plan.entries[0] + plan.entries[1] > DistributedEntries(rows[0]);
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &grows, 1, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)Y)));
  *is_done = !grows || structure != SUBSET_NONZERO_PATTERN;
  if (!*is_done) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ListValues(rows, a, &values));
  PetscCall(grows ? ReplaceBySum(Y, &plan, &pattern, values) : MatPlanAssemble(Y, &plan, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// With one pattern, stock's single pass costs less than bringing the sum back.
static PetscErrorCode AXPY(Mat Y, const MatFamily *family, PetscScalar a, Mat X,
                           MatStructure structure) {
  bool on_device = false, is_done = false;
  PetscBool is_alike = PETSC_FALSE;
  PetscFunctionBegin;
  if (structure != SAME_NONZERO_PATTERN && MatIsOpenCL(X) && MatFamilyOf(X) == family &&
      !X->structure_only && !Y->structure_only)
    PetscCall(MatRunsOnDevice(Y, &on_device));
  if (on_device) PetscCall(MatRunsOnDevice(X, &on_device));
  if (on_device) PetscCall(PetscLayoutCompare(Y->cmap, X->cmap, &is_alike));
  if (is_alike) PetscCall(AddOnDevice(Y, a, X, structure, &is_done));
  if (!is_done) PetscCall(family->stock.axpy(Y, a, X, structure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatAXPY_SeqAIJOpenCL(Mat Y, PetscScalar a, Mat X, MatStructure structure) {
  return AXPY(Y, MatFamilyLike(Y, false), a, X, structure);
}

static PetscErrorCode MatAXPY_MPIAIJOpenCL(Mat Y, PetscScalar a, Mat X, MatStructure structure) {
  return AXPY(Y, MatFamilyLike(Y, true), a, X, structure);
}

void MatInstallAXPY(MatOps ops, bool is_mpi) {
  ops->axpy = OF_FAMILY(MatAXPY);
}
