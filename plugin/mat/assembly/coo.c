// COO assembly: MatSetPreallocationCOO(), on which PETSc builds the local form, MatSetValuesCOO(),
// and what they need of MatSetOption() and MatDuplicate().
#include "plugin/mat/assembly/fill.h"
#include "plugin/mat/operations.h"
#include "plugin/petsc/attachment.h"
#include "plugin/residency/device.h"
#include "plugin/residency/placement.h"

// PETSc does not give MAT_IGNORE_OFF_PROC_ENTRIES back. While it is on, this holds the matrix's id,
// because the option goes with the insides of a matrix.
static const char ignoring_key[] = "petsc-opencl ignores foreign rows";

static PetscErrorCode IgnoresForeignRows(Mat A, bool *ignores) {
  const PetscObjectId *owner;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, ignoring_key, &owner));
  *ignores = owner && *owner == ((PetscObject)A)->id;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PreallocateOnDevice(Mat A, PetscCount count, const PetscInt rows[],
                                          const PetscInt columns[]) {
  AssemblyTarget target = MatAssemblyTarget(A);
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  target.refuses_foreign_rows = A->nooffprocentries;
  PetscCall(IgnoresForeignRows(A, &target.ignores_foreign_rows));
  PetscCall(AssemblyUploadIndices(target, count, rows, columns, &list));
  PetscCall(MatFillCreate(A, FILL_OF_COO, target, &list));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_TRUE));
  PetscCall(MatStoreExpect(A, EPILOGUE_OF_COO_PREALLOCATION));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetPreallocationCOO_OpenCL(Mat A, PetscCount count, PetscInt rows[],
                                                    PetscInt columns[]) {
  bool on_device = false;
  PetscFunctionBegin;
  if (!A->structure_only && !MatServesHypre(A)) PetscCall(MatBelongsOnDevice(A, &on_device));
  if (on_device) {
    PetscCall(PreallocateOnDevice(A, count, rows, columns));
  } else {
    PetscCall(MatFillsDrop(A));
    PetscCall(MatFamilyOf(A)->stock_preallocate_coo(A, count, rows, columns));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Older versions of PETSc crash if there are no coordinates. A matrix of our name that has no fill
// can only have got some while it was of a stock type.
static PetscErrorCode CheckForStockCoordinates(Mat A) {
  bool has_them = false;
  PetscFunctionBegin;
  PetscCall(MatHasStockCoordinates(A, &has_them));
  PetscCheck(!MatHasOurName(A) || has_them || PlacementWasConverted(A), PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONGSTATE,
             "Call MatSetPreallocationCOO() on this matrix before setting its COO values");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetValuesCOO_OpenCL(Mat A, const PetscScalar values[], InsertMode mode) {
  MatFill *fill;
  OCL_SCRATCH(given);
  PetscFunctionBegin;
  PetscCall(MatFillGet(A, FILL_OF_COO, &fill));
  if (fill) {
    PetscCall(AssemblyUploadValues(&fill->assembly, values, &given));
    PetscCall(MatFillSetValues(A, fill, given, mode));
  } else {
    PetscCall(CheckForStockCoordinates(A));
    PetscCall(MatFamilyOf(A)->stock_set_values_coo(A, values, mode));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatComposeCOO(Mat A) {
  PetscObject object = (PetscObject)A;
  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction(object, "MatSetPreallocationCOO_C",
                                       MatSetPreallocationCOO_OpenCL));
  PetscCall(PetscObjectComposeFunction(object, "MatSetValuesCOO_C", MatSetValuesCOO_OpenCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetOption_MPIAIJOpenCL(Mat A, MatOption option, PetscBool is_on) {
  PetscObjectId *owner;
  PetscFunctionBegin;
  PetscCall(MatFamilyOf(A)->stock.setoption(A, option, is_on));
  if (option != MAT_IGNORE_OFF_PROC_ENTRIES) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentCreate((PetscObject)A, ignoring_key, sizeof *owner, NULL, &owner));
  if (is_on) *owner = ((PetscObject)A)->id;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// As in newer PETSc, a duplicate takes values for the same coordinates.
static PetscErrorCode MatDuplicate_AIJOpenCL(Mat A, MatDuplicateOption option, Mat *copy) {
  bool ignores = false;
  PetscFunctionBegin;
  PetscCall(MatFamilyOf(A)->stock.duplicate(A, option, copy));
  PetscCall(MatShareCOOFill(A, *copy));
  PetscCall(IgnoresForeignRows(A, &ignores));
  if (ignores) PetscCall(MatSetOption(*copy, MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallCOO(MatFamily *family) {
  family->ours.duplicate = MatDuplicate_AIJOpenCL;
  if (family->is_mpi) family->ours.setoption = MatSetOption_MPIAIJOpenCL;
}
