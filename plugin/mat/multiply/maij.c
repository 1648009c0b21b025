#include "plugin/mat/multiply/maij.h"

#include "plugin/mat/mat.h"
#include "plugin/petsc/attachment.h"
#include "plugin/residency/scope.h"
#include "plugin/vec/vec.h"

static const char twin_key[] = "petsc-opencl MAIJ";

typedef struct {
  Mat expanded;
  MatVersions versions; // of the AIJ matrix that it was made from
  // When the ranks last agreed that it is current, and the state that the AIJ matrix had then.
  uint64_t quiet_stretch;
  PetscObjectState state;
  struct _MatOps stock;
} Twin;

static PetscErrorCode TwinClear(Twin *twin) {
  return MatDestroy(&twin->expanded);
}
ATTACHMENT_DESTRUCTOR(DestroyTwin, TwinClear)

static PetscErrorCode Rebuild(Mat A, Mat inner, Twin *twin) {
  const MatFamily *family = MatFamilyOf(inner);
  PetscFunctionBegin;
  twin->versions = (MatVersions){0};
  PetscCall(MatDestroy(&twin->expanded));
  PetscCall(MatConvert(A, family->stock_name, MAT_INITIAL_MATRIX, &twin->expanded));
  PetscCall(MatConvert(twin->expanded, family->name, MAT_INPLACE_MATRIX, &twin->expanded));
  PetscCall(MatStoreGetVersions(inner, &twin->versions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Asking whether the AIJ matrix has changed takes a message. Within a quiet stretch only PETSc can
// change it, and then raises its state on all ranks, so the question is not asked again.
static PetscErrorCode Update(Mat A, Twin *twin) {
  const uint64_t stretch = QuietStretch();
  bool has_changed = true;
  Mat inner;
  PetscFunctionBegin;
  PetscCall(MatMAIJGetAIJ(A, &inner));
  if (stretch && twin->quiet_stretch == stretch && twin->state == ((PetscObject)inner)->state)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreHasChanged(inner, MAT_CHANGED_VALUES, twin->versions, &has_changed));
  if (has_changed) PetscCall(Rebuild(A, inner, twin));
  twin->quiet_stretch = stretch;
  twin->state = ((PetscObject)inner)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// `addend` may be NULL.
static PetscErrorCode Multiply(Mat A, ProductForm form, Vec x, Vec addend, Vec z) {
  Twin *twin;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, twin_key, &twin));
  const bool transposes = form != FORM_PLAIN;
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

static PetscErrorCode MatMult_MAIJOpenCL(Mat A, Vec x, Vec z) {
  return Multiply(A, FORM_PLAIN, x, NULL, z);
}

static PetscErrorCode MatMultAdd_MAIJOpenCL(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, FORM_PLAIN, x, addend, z);
}

static PetscErrorCode MatMultTranspose_MAIJOpenCL(Mat A, Vec x, Vec z) {
  return Multiply(A, FORM_TRANSPOSE, x, NULL, z);
}

static PetscErrorCode MatMultTransposeAdd_MAIJOpenCL(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, FORM_TRANSPOSE, x, addend, z);
}

static PetscErrorCode Attach(Mat A, Twin **twin) {
  PetscFunctionBegin;
  PetscCall(AttachmentCreate((PetscObject)A, twin_key, sizeof **twin, DestroyTwin, twin));
  (*twin)->stock = *A->ops;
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
  if (!twin) PetscCall(MatStreamsOnDevice(inner, &on_device));
  if (on_device) PetscCall(Attach(A, &twin));
  if (!twin) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Update(A, twin));
  *expanded = twin->expanded;
  PetscFunctionReturn(PETSC_SUCCESS);
}
