// A DMDA interpolates several unknowns a node with a MAIJ matrix, which applies one AIJ matrix to
// each of them. On the device, an AIJ matrix with all of its entries takes its place.
#include "plugin/mat/state.h"
#include "plugin/petsc/attachment.h"
#include "plugin/vec/vec.h"

static const char twin_key[] = "petsc-opencl MAIJ";

typedef struct {
  Mat expanded;
  PetscObjectState state; // of the AIJ matrix that it was made from
  struct _MatOps stock;
} Twin;

static PetscErrorCode TwinDestroy(void *twin) {
  PetscFunctionBegin;
  PetscCall(MatDestroy(&((Twin *)twin)->expanded));
  PetscCall(PetscFree(twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Update(Mat A, Twin *twin) {
  Mat inner;
  PetscFunctionBegin;
  PetscCall(MatMAIJGetAIJ(A, &inner));
  if (twin->expanded && twin->state == ((PetscObject)inner)->state)
    PetscFunctionReturn(PETSC_SUCCESS);
  const MatFamily *family = MatFamilyOf(inner);
  PetscCall(MatDestroy(&twin->expanded));
  PetscCall(MatConvert(A, family->stock_name, MAT_INITIAL_MATRIX, &twin->expanded));
  PetscCall(MatConvert(twin->expanded, family->name, MAT_INPLACE_MATRIX, &twin->expanded));
  twin->state = ((PetscObject)inner)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// `addend` may be NULL.
static PetscErrorCode Multiply(Mat A, bool transposes, Vec x, Vec addend, Vec z) {
  Twin *twin;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, twin_key, &twin));
  const struct _MatOps *ops = &twin->stock;
  if (VecIsOpenCL(x) || VecIsOpenCL(z)) {
    PetscCall(Update(A, twin));
    A = twin->expanded;
    ops = A->ops;
  }
  if (addend)
    PetscCall((transposes ? ops->multtransposeadd : ops->multadd)(A, x, addend, z));
  else
    PetscCall((transposes ? ops->multtranspose : ops->mult)(A, x, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

DEFINE_PRODUCTS(MatMult_MAIJOpenCL, MatMultAdd_MAIJOpenCL, Multiply, false)
DEFINE_PRODUCTS(MatMultTranspose_MAIJOpenCL, MatMultTransposeAdd_MAIJOpenCL, Multiply, true)

static PetscErrorCode Attach(Mat A, Twin **twin) {
  PetscFunctionBegin;
  PetscCall(PetscNew(twin));
  (*twin)->stock = *A->ops;
  PetscCall(AttachmentSet((PetscObject)A, twin_key, *twin, TwinDestroy));
  A->ops->mult = MatMult_MAIJOpenCL;
  A->ops->multadd = MatMultAdd_MAIJOpenCL;
  A->ops->multtranspose = MatMultTranspose_MAIJOpenCL;
  A->ops->multtransposeadd = MatMultTransposeAdd_MAIJOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetExpandedTwin(Mat A, Mat *expanded) {
  bool on_device = false;
  Twin *twin;
  Mat inner;
  PetscFunctionBegin;
  *expanded = A;
  PetscCall(MatMAIJGetAIJ(A, &inner));
  if (inner == A) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentGet((PetscObject)A, twin_key, &twin));
  if (!twin) PetscCall(MatRunsOnDevice(inner, &on_device));
  if (on_device) PetscCall(Attach(A, &twin));
  if (!twin) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Update(A, twin));
  *expanded = twin->expanded;
  PetscFunctionReturn(PETSC_SUCCESS);
}
