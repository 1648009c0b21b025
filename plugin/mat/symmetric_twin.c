#include "plugin/mat/symmetric_twin.h"

#include "kernels/runtime/fingerprint.h"
#include "plugin/mat/family.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/hidden_options.h"
#include "plugin/petsc/ranks.h"
#include "plugin/vec/noise.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

static const char twin_key[] = "petsc-opencl both triangles";

typedef struct {
  Mat expanded;  // NULL if it has failed its trial
  bool is_known; // whether a trial has been made, for the matrix that the rest describes
  PetscObjectId owner;
  PetscObjectState state;
  uint64_t fingerprint;
} Twin;

static PetscErrorCode TwinClear(Twin *twin) {
  return MatDestroy(&twin->expanded);
}
ATTACHMENT_DESTRUCTOR(DestroyTwin, TwinClear)

PetscErrorCode MatIsSymmetricStorage(Mat A, bool *is_one) {
  PetscBool matches;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &matches, MATSEQSBAIJ, MATMPISBAIJ, ""));
  *is_one = matches && A->assembled && !A->factortype && !A->structure_only;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock's product and its conversion disagree about a diagonal block that is not symmetric, so the
// result stays NULL unless it turns the noise into the same product. The conversion clears
// MAT_GETROW_UPPERTRIANGULAR, so it is given a duplicate.
static PetscErrorCode Expand(Mat A, Vec noise, Vec product, Mat *result) {
  SCRATCH_VEC(found);
  SCRATCH_MAT(expanded);
  SCRATCH_MAT(duplicate);
  PetscFunctionBegin;
  HIDE_OPTIONS();
  PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &duplicate));
  PetscCall(MatConvert(duplicate, MATAIJ, MAT_INITIAL_MATRIX, &expanded));
  PetscCall(VecCreateStandard(A->rmap, &found));
  PetscCall(MatMult(expanded, noise, found));
  bool differs = !VecsAgreeHere(found, product, 1000 * PETSC_MACHINE_EPSILON);
  PetscCall(HoldsOnAnyRank((PetscObject)A, &differs));
  PetscCall(PetscInfo(A, "petsc-opencl: a copy with both triangles %s\n",
                      differs ? "does not multiply as this matrix does" : "serves in solves"));
  if (differs) PetscFunctionReturn(PETSC_SUCCESS);
  *result = expanded;
  expanded = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Update(Mat A, bool may_build, Twin *twin) {
  const PetscObject object = (PetscObject)A;
  SCRATCH_VEC(noise);
  SCRATCH_VEC(product);
  PetscFunctionBegin;
  PetscCall(VecCreateNoiseOnHost(A->cmap, &noise));
  PetscCall(VecCreateStandard(A->rmap, &product));
  PetscCall(A->ops->mult(A, noise, product));
  const uint64_t fingerprint =
      ocl_fingerprint(VecStockArray(product), (size_t)A->rmap->n * sizeof(PetscScalar));
  bool has_changed = !twin->is_known || twin->owner != object->id || twin->state != object->state ||
                     twin->fingerprint != fingerprint;
  PetscCall(HoldsOnAnyRank((PetscObject)A, &has_changed));
  if (!has_changed) PetscFunctionReturn(PETSC_SUCCESS);
  twin->is_known = false;
  PetscCall(MatDestroy(&twin->expanded));
  if (!may_build) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Expand(A, noise, product, &twin->expanded));
  *twin = (Twin){.expanded = twin->expanded,
                 .is_known = true,
                 .owner = object->id,
                 .state = object->state,
                 .fingerprint = fingerprint};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetSymmetricTwin(Mat A, bool may_build, Mat *expanded) {
  Twin *twin;
  PetscFunctionBegin;
  *expanded = NULL;
  PetscCall(AttachmentGet((PetscObject)A, twin_key, &twin));
  if (!twin)
    PetscCall(AttachmentCreate((PetscObject)A, twin_key, sizeof *twin, DestroyTwin, &twin));
  if (may_build || twin->is_known) PetscCall(Update(A, may_build, twin));
  *expanded = twin->expanded;
  PetscFunctionReturn(PETSC_SUCCESS);
}
