#include "plugin/takeover/gather/twin_mat.h"

#include "plugin/mat/assembly/device_only.h"
#include "plugin/mat/mat.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/hidden_options.h"
#include "plugin/petsc/mat_arrays.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/placement.h"

// The program's options, such as -mat_view, are not meant for a twin.
static const char prefix[] = "petsc_opencl_twin_";

// What an MPI twin is made on. The host's diagonal block starts empty.
typedef struct {
  PetscInt *empty_rows, *row_start;
  LocalRows coupling;
} Arrays;

static PetscErrorCode ArraysRelease(Arrays *arrays) {
  PetscFunctionBegin;
  LocalRowsRelease(&arrays->coupling);
  PetscCall(PetscFree(arrays->empty_rows));
  PetscCall(PetscFree(arrays->row_start));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyArrays, ArraysRelease)

static PetscErrorCode WrapArrays(TwinShape shape, PetscInt empty_rows[], PetscInt row_start[],
                                 const LocalRows *coupling, Mat *twin) {
  PLACEMENT_SCOPE(PLACE_NOTHING_NEW);
  PetscFunctionBegin;
  HIDE_OPTIONS();
  PetscCall(MatCreateMPIAIJWithSplitArrays(shape.comm, shape.rows, shape.columns, PETSC_DETERMINE,
                                           PETSC_DETERMINE, empty_rows, NULL, NULL, row_start,
                                           coupling->column, coupling->values, twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// It takes our name with no conversion, and so counts as the owner of its arrays.
static PetscErrorCode CreateMPI(TwinShape shape, LocalRows *coupling, Mat *twin) {
  SCRATCH_ARRAY(PetscInt, empty_rows);
  SCRATCH_ARRAY(PetscInt, row_start);
  Arrays *owner;
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(shape.rows + 1, &empty_rows));
  PetscCall(PetscCalloc1(shape.rows + 1, &row_start));
  PetscCall(PetscArraycpy(row_start + 1, coupling->row_end, shape.rows));
  PetscCall(PetscFree(coupling->row_end));
  PetscCall(WrapArrays(shape, empty_rows, row_start, coupling, twin));
  PetscCall(AttachmentCreate((PetscObject)*twin, "petsc-opencl arrays", sizeof *owner,
                             DestroyArrays, &owner));
  *owner = (Arrays){.empty_rows = empty_rows, .row_start = row_start, .coupling = *coupling};
  empty_rows = row_start = NULL;
  *coupling = (LocalRows){0};
  PetscCall(MatOpenCLAttach(*twin, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSequential(TwinShape shape, Mat *twin) {
  PetscFunctionBegin;
  PetscCall(MatCreate(shape.comm, twin));
  PetscCall(MatSetOptionsPrefix(*twin, prefix));
  PetscCall(MatSetSizes(*twin, shape.rows, shape.columns, shape.rows, shape.columns));
  PetscCall(MatSetType(*twin, MATSEQAIJOPENCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinMatCreate(TwinShape shape, ocl_csr *diagonal, LocalRows *coupling, Mat *twin) {
  bool runs_on_device = false;
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(coupling ? CreateMPI(shape, coupling, twin) : CreateSequential(shape, twin));
  PetscCall(MatRunsOnDevice(*twin, &runs_on_device)); // which gives a diagonal block our type
  PetscCall(MatGetBlocks(*twin, &blocks));
  PetscCall(MatSetOptionsPrefix(blocks.diagonal, prefix));
  PetscCall(MatDeviceOnlyTakeRows(blocks.diagonal, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinMatSetCoupling(Mat twin, const PetscScalar values[]) {
  PetscScalar *stored;
  MatArrays arrays;
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(twin, &blocks));
  PetscCall(MatPeekArrays(blocks.off_diagonal, &arrays));
  PetscCall(MatSeqAIJGetArray(blocks.off_diagonal, &stored));
  PetscCall(PetscArraycpy(stored, values, arrays.entries));
  PetscCall(MatSeqAIJRestoreArray(blocks.off_diagonal, &stored));
  PetscCall(PetscObjectStateIncrease((PetscObject)twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}
