#include "plugin/mat/product_plan.h"

#include "plugin/mat/entries.h"

// The entries that the result keeps follow the product's, with zeros for values.
static PetscErrorCode PlanAssembly(Mat C, ProductOperands operands, bool keeps_entries,
                                   MatProductPlan *plan) {
  DistributedRows rows;
  bool grows = true;
  OCL_SCRATCH_PATTERN(pattern);
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  if (keeps_entries) PetscCall(MatGetDeviceRows(C, &rows));
  const size_t kept = keeps_entries ? DistributedEntries(rows) : 0;
  list = (ocl_coo_list){.count = plan->share.entries + kept, .index_bytes = sizeof(int64_t)};
  PetscCallOpenCL(ocl_coo_list_acquire(&list));
  PetscCall(ProductListEntries(&plan->product, operands, &plan->share, &list));
  if (keeps_entries) PetscCall(MatListEntries(C, rows, plan->share.entries, &list));
  PetscCall(MatPlanAnalyse(MatAssemblyTarget(C), &list, &plan->plan, &pattern));
  if (keeps_entries) PetscCall(MatPlanOutgrows(C, &plan->plan, kept, &grows));
  if (grows) PetscCall(MatTakePattern(C, &pattern));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductPlanCreate(Mat C, ProductOperands operands, bool keeps_entries,
                                    MatProductPlan *plan) {
  PetscFunctionBegin;
  PetscCall(MatProductPlanDestroy(plan));
  PetscCall(ProductAnalyse(&plan->product, operands, &plan->share));
  ocl_buffer_release(&plan->share.value);
  if (keeps_entries || MatFamilyOf(C)->is_mpi) {
    PetscCall(PlanAssembly(C, operands, keeps_entries, plan));
  } else {
    ocl_coo_pattern whole = {.own = plan->share};
    plan->plan.entries[0] = plan->share.entries;
    const PetscErrorCode outcome = MatTakePattern(C, &whole);
    plan->share = whole.own;
    PetscCall(outcome);
  }
  // As stock's does, it takes new entries.
  PetscCall(MatSetOption(C, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductPlanFill(Mat C, ProductOperands operands, MatProductPlan *plan) {
  ocl_csr share = plan->share;
  MatOpenCLState *state;
  OCL_SCRATCH(values);
  PetscFunctionBegin;
  if (plan->plan.assembly.given > share.entries) {
    PetscCall(AssemblyUploadValues(&plan->plan.assembly, NULL, &values));
    share.value = values;
  } else if (share.row_start.mem) {
    PetscCallOpenCL(ocl_buffer_acquire(share.entries * sizeof(PetscScalar), &values));
    share.value = values;
  } else {
    PetscCall(MatOpenCLStateGet(C, &state));
    if (!MatMirrorHasPattern(&state->mirror, C, plan->plan.entries[0]))
      PetscCall(MatMirrorUpdate(&state->mirror, C));
    state->mirror.has_values = false;
    share = state->mirror.device.csr;
  }
  PetscCall(ProductMultiply(&plan->product, operands, &share));
  PetscCall(MatPlanAssemble(C, &plan->plan, share.value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductPlanDestroy(MatProductPlan *plan) {
  PetscFunctionBegin;
  ocl_csr_release(&plan->share);
  PetscCall(ProductDestroy(&plan->product));
  PetscCall(AssemblyDestroy(&plan->plan.assembly));
  plan->plan = (MatPlan){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
