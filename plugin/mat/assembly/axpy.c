// MatAXPY() for patterns that may differ, as an assembly from the entries of both matrices.
#include "kernels/vector/elementwise.h"
#include "plugin/mat/assembly/entries.h"
#include "plugin/mat/assembly/fill.h"
#include "plugin/mat/operations.h"
#include "plugin/report/host_work.h"
#include "plugin/residency/device.h"

static PetscErrorCode Analyse(const Mat terms[2], const DistributedRows rows[2], MatFill *fill,
                              ocl_coo_pattern *pattern) {
  const size_t first = DistributedEntries(rows[0]);
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  list =
      (ocl_coo_list){.count = first + DistributedEntries(rows[1]), .index_bytes = sizeof(int64_t)};
  PetscCallOpenCL(ocl_coo_list_acquire(&list));
  for (int i = 0; i < 2; i++) PetscCall(MatListEntries(terms[i], rows[i], i ? first : 0, &list));
  PetscCall(MatFillAnalyse(MatAssemblyTarget(terms[0]), &list, fill, pattern));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ListValues(const DistributedRows rows[2], PetscScalar a, ocl_buffer *values) {
  const size_t of_y = DistributedEntries(rows[0]), of_x = DistributedEntries(rows[1]);
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_buffer_acquire((of_y + of_x) * sizeof a, values));
  for (int i = 0; i < 2; i++) PetscCall(MatListValues(rows[i], i ? of_y : 0, *values));
  PetscCallOpenCL(ocl_scale_span("MatAXPY", (ocl_span){.buffer = *values, .offset = of_y}, of_x,
                                 ScalarToDevice(a)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReplaceBySum(Mat Y, const MatFill *fill, ocl_coo_pattern *pattern, bool grows,
                                   ocl_buffer values) {
  SCRATCH_MAT(sum);
  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm((PetscObject)Y), &sum));
  PetscCall(MatSetLayouts(sum, Y->rmap, Y->cmap));
  PetscCall(MatSetType(sum, ((PetscObject)Y)->type_name));
  sum->nonzerostate = Y->nonzerostate; // taking the pattern raises it
  PetscCall(MatTakePattern(sum, pattern));
  PetscCall(MatFillAndAssemble(sum, fill, values));
  if (!grows) sum->nonzerostate = Y->nonzerostate;
  PetscCall(MatBecome(Y, &sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// As in stock, Y keeps its flags and null spaces only if X's pattern is said to be a subset of Y's.
// If that is untrue, `is_done` is false, and the sum or the error is left to stock.
static PetscErrorCode AddOnDevice(Mat Y, PetscScalar a, Mat X, MatStructure structure,
                                  bool *is_done) {
  SCRATCH_FILL(fill);
  const Mat terms[] = {Y, X};
  DistributedRows rows[2];
  bool grows = true;
  OCL_SCRATCH_PATTERN(pattern);
  OCL_SCRATCH(values);
  PetscFunctionBegin;
  for (int i = 0; i < 2; i++) PetscCall(MatStoreGetDevice(terms[i], OCL_READ, &rows[i]));
  PetscCall(Analyse(terms, rows, &fill, &pattern));
  PetscCall(MatFillOutgrows(Y, &fill, DistributedEntries(rows[0]), &grows));
  const bool is_subset = structure == SUBSET_NONZERO_PATTERN;
  *is_done = !grows || !is_subset;
  if (!*is_done) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ListValues(rows, a, &values));
  PetscCall(is_subset ? MatFillAndAssemble(Y, &fill, values)
                      : ReplaceBySum(Y, &fill, &pattern, grows, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// For an unknown pattern, stock compares two sequential matrices that have equally many entries.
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

// If the two have one pattern, stock's single pass costs less than downloading the sum.
static PetscErrorCode AXPY(Mat Y, const MatFamily *family, PetscScalar a, Mat X,
                           MatStructure structure) {
  bool on_device = false, has_kernel = false, is_done = false, is_one_pattern = false;
  PetscBool is_alike = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(MatRunsOnDevice(Y, &on_device));
  if (on_device) PetscCall(MayShareAPattern(Y, X, structure, &is_one_pattern));
  if (on_device && !is_one_pattern && MatIsOpenCL(X) && MatFamilyOf(X) == family)
    PetscCall(MatRunsOnDevice(X, &has_kernel));
  if (has_kernel) PetscCall(PetscLayoutCompare(Y->cmap, X->cmap, &is_alike));
  if (is_alike) PetscCall(AddOnDevice(Y, a, X, structure, &is_done));
  if (is_done) PetscFunctionReturn(PETSC_SUCCESS);
  if (on_device) HostWorkBeginOnMatrix(Y, "MatAXPY");
  PetscCall(family->stock.axpy(Y, a, X, structure));
  HostWorkEnd(Y);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc takes two matrices with the same operation to be of one kind, so each kind has its own.
static PetscErrorCode MatAXPY_SeqAIJOpenCL(Mat Y, PetscScalar a, Mat X, MatStructure structure) {
  return AXPY(Y, MatFamilyGet(MAT_FORMAT_AIJ, false), a, X, structure);
}

static PetscErrorCode MatAXPY_MPIAIJOpenCL(Mat Y, PetscScalar a, Mat X, MatStructure structure) {
  return AXPY(Y, MatFamilyGet(MAT_FORMAT_AIJ, true), a, X, structure);
}

void MatInstallAXPY(MatFamily *family) {
  family->ours.axpy = family->is_mpi ? MatAXPY_MPIAIJOpenCL : MatAXPY_SeqAIJOpenCL;
}
