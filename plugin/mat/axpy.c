// MatAXPY() for patterns that may differ, as an assembly from the entries of both matrices.
#include "kernels/vector/elementwise.h"
#include "plugin/mat/entries.h"
#include "plugin/mat/plan.h"
#include "plugin/report/host_work.h"
#include "plugin/residency/device.h"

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

static PetscErrorCode ReplaceBySum(Mat Y, const MatPlan *plan, ocl_coo_pattern *pattern, bool grows,
                                   ocl_buffer values) {
  SCRATCH_MAT(sum);
  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm((PetscObject)Y), &sum));
  PetscCall(MatSetLayouts(sum, Y->rmap, Y->cmap));
  PetscCall(MatSetType(sum, ((PetscObject)Y)->type_name));
  sum->nonzerostate = Y->nonzerostate; // taking the pattern raises it
  PetscCall(MatTakePattern(sum, pattern));
  PetscCall(MatPlanAssemble(sum, plan, values));
  if (!grows) sum->nonzerostate = Y->nonzerostate;
  PetscCall(MatReplaceInsides(Y, &sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// As in stock, Y keeps its flags and null spaces only if X is said to be a subset. Stock decides
// what it means if that is untrue.
static PetscErrorCode AddOnDevice(Mat Y, PetscScalar a, Mat X, MatStructure structure,
                                  bool *is_done) {
  __attribute__((cleanup(PlanRelease))) MatPlan plan = {0};
  const Mat terms[] = {Y, X};
  DistributedRows rows[2];
  bool grows = true;
  OCL_SCRATCH_PATTERN(pattern);
  OCL_SCRATCH(values);
  PetscFunctionBegin;
  for (int i = 0; i < 2; i++) PetscCall(MatGetDeviceRows(terms[i], &rows[i]));
  PetscCall(Analyse(terms, rows, &plan, &pattern));
  PetscCall(MatPlanOutgrows(Y, &plan, DistributedEntries(rows[0]), &grows));
  const bool is_subset = structure == SUBSET_NONZERO_PATTERN;
  *is_done = !grows || !is_subset;
  if (!*is_done) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ListValues(rows, a, &values));
  PetscCall(is_subset ? MatPlanAssemble(Y, &plan, values)
                      : ReplaceBySum(Y, &plan, &pattern, grows, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock looks whether two sequential matrices with as many entries have one pattern.
static PetscErrorCode MayShareAPattern(Mat Y, Mat X, MatStructure structure, bool *may) {
  MatInfo of_y, of_x;
  PetscFunctionBegin;
  *may = structure == SAME_NONZERO_PATTERN;
  if (structure != UNKNOWN_NONZERO_PATTERN || MatFamilyOf(Y)->is_mpi)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetInfo(Y, MAT_LOCAL, &of_y));
  PetscCall(MatGetInfo(X, MAT_LOCAL, &of_x));
  *may = of_y.nz_used == of_x.nz_used;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// With one pattern, stock's single pass costs less than bringing the sum back.
static PetscErrorCode AXPY(Mat Y, const MatFamily *family, PetscScalar a, Mat X,
                           MatStructure structure) {
  bool on_device = false, has_kernel = false, is_done = false, is_one_pattern = false;
  PetscBool is_alike = PETSC_FALSE;
  PetscFunctionBegin;
  if (!Y->structure_only) PetscCall(MatRunsOnDevice(Y, &on_device));
  if (on_device) PetscCall(MayShareAPattern(Y, X, structure, &is_one_pattern));
  if (on_device && !is_one_pattern && MatIsOpenCL(X) && MatFamilyOf(X) == family &&
      !X->structure_only)
    PetscCall(MatRunsOnDevice(X, &has_kernel));
  if (has_kernel) PetscCall(PetscLayoutCompare(Y->cmap, X->cmap, &is_alike));
  if (is_alike) PetscCall(AddOnDevice(Y, a, X, structure, &is_done));
  if (is_done) PetscFunctionReturn(PETSC_SUCCESS);
  if (on_device) HostWorkBeginOnMatrix(Y, "MatAXPY");
  PetscCall(family->stock.axpy(Y, a, X, structure));
  HostWorkEnd(Y);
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
