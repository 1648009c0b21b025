// COO assembly: MatSetPreallocationCOO(), on which PETSc builds the local form, MatSetValuesCOO(),
// and what they need of MatSetOption() and MatDuplicate().
#include "plugin/mat/plan.h"
#include "plugin/residency/device.h"

#include <string.h>

// PETSc's MATHYPRE assembles through an AIJ matrix of this name, whose insides it then rearranges.
static bool ServesHypre(Mat A) {
  const char *name = ((PetscObject)A)->name;
  return name && !strcmp(name, "_internal_COO_mat_for_hypre");
}

static PetscErrorCode PreallocateOnDevice(Mat A, PetscCount count, const PetscInt rows[],
                                          const PetscInt columns[]) {
  AssemblyTarget target = MatAssemblyTarget(A);
  MatOpenCLState *state;
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  PetscCall(MatOpenCLStateGet(A, &state));
  target.refuses_foreign_rows = A->nooffprocentries;
  target.ignores_foreign_rows = state->ignores_foreign_rows;
  PetscCall(AssemblyUploadIndices(target, count, rows, columns, &list));
  PetscCall(MatPlanCreate(A, PLAN_OF_COO, target, &list));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_TRUE));
  // PETSc raises it once more when we return.
  if (!MatFamilyOf(A)->is_mpi) state->mirror.pattern.nonzero_state++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetPreallocationCOO_OpenCL(Mat A, PetscCount count, PetscInt rows[],
                                                    PetscInt columns[]) {
  bool on_device = false;
  PetscFunctionBegin;
  if (!A->structure_only && !ServesHypre(A)) PetscCall(MatBelongsOnDevice(A, &on_device));
  if (on_device) {
    PetscCall(PreallocateOnDevice(A, count, rows, columns));
  } else {
    PetscCall(MatPlansDrop(A));
    PetscCall(MatFamilyOf(A)->stock_preallocate_coo(A, count, rows, columns));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Older PETSc would crash. Only a matrix that was once stock can have coordinates and no plan.
static PetscErrorCode CheckForStockCoordinates(Mat A) {
  MatOpenCLState *state;
  PetscObject inherited;
  PetscFunctionBegin;
  PetscCall(MatOpenCLStateFind(A, &state));
  PetscCall(PetscObjectQuery((PetscObject)A, "__PETSc_MatCOOStruct_Host", &inherited));
  PetscCheck(!MatHasOurName(A) || inherited || (state && state->was_converted), PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONGSTATE,
             "Call MatSetPreallocationCOO() on this matrix before setting its COO values");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetValuesCOO_OpenCL(Mat A, const PetscScalar values[], InsertMode mode) {
  MatPlan *plan;
  OCL_SCRATCH(given);
  PetscFunctionBegin;
  PetscCall(MatPlanGet(A, PLAN_OF_COO, &plan));
  if (plan) {
    PetscCall(AssemblyUploadValues(&plan->assembly, values, &given));
    PetscCall(MatPlanSetValues(A, plan, given, mode));
  } else {
    PetscCall(CheckForStockCoordinates(A));
    PetscCall(MatFamilyOf(A)->stock_set_values_coo(A, values, mode));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// They stay when the matrix returns to a stock type, as its plan does.
PetscErrorCode MatComposeCOO(Mat A) {
  PetscObject object = (PetscObject)A;
  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction(object, "MatSetPreallocationCOO_C",
                                       MatSetPreallocationCOO_OpenCL));
  PetscCall(PetscObjectComposeFunction(object, "MatSetValuesCOO_C", MatSetValuesCOO_OpenCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetOption_MPIAIJOpenCL(Mat A, MatOption option, PetscBool is_on) {
  MatOpenCLState *state;
  PetscFunctionBegin;
  PetscCall(MatFamilyLike(A, true)->stock.setoption(A, option, is_on));
  if (option != MAT_IGNORE_OFF_PROC_ENTRIES) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatOpenCLStateGet(A, &state));
  state->ignores_foreign_rows = is_on;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// As in newer PETSc, a duplicate takes values for the same coordinates.
static PetscErrorCode Duplicate(Mat A, const MatFamily *family, MatDuplicateOption option,
                                Mat *copy) {
  MatOpenCLState *state;
  PetscFunctionBegin;
  PetscCall(family->stock.duplicate(A, option, copy));
  PetscCall(MatShareCOOPlan(A, *copy));
  PetscCall(MatOpenCLStateFind(A, &state));
  if (state && state->ignores_foreign_rows)
    PetscCall(MatSetOption(*copy, MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDuplicate_SeqAIJOpenCL(Mat A, MatDuplicateOption option, Mat *copy) {
  return Duplicate(A, MatFamilyLike(A, false), option, copy);
}

static PetscErrorCode MatDuplicate_MPIAIJOpenCL(Mat A, MatDuplicateOption option, Mat *copy) {
  return Duplicate(A, MatFamilyLike(A, true), option, copy);
}

void MatInstallCOO(MatOps ops, bool is_mpi) {
  ops->duplicate = OF_FAMILY(MatDuplicate);
  if (is_mpi) ops->setoption = MatSetOption_MPIAIJOpenCL;
}
