#include "plugin/petsc/index_sets.h"

#include "kernels/runtime/fingerprint.h"
#include "kernels/runtime/hash.h"
#include "plugin/petsc/names.h"

#include <petsc/private/petscimpl.h>

// A stride's indices are not stored, so its first index and its step stand for them. That
// fingerprint is inverted, to differ from that of a general set of the same two numbers.
PetscErrorCode ISGetFingerprint(IS set, uint64_t *fingerprint) {
  const PetscInt *indices;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(set, &count));
  if (IsOfType(set, ISSTRIDE)) {
    PetscInt stride[2];
    PetscCall(ISStrideGetInfo(set, &stride[0], &stride[1]));
    *fingerprint = ~ocl_fingerprint(stride, sizeof stride);
  } else {
    PetscCall(ISGetIndices(set, &indices));
    *fingerprint = ocl_fingerprint(indices, (size_t)count * sizeof *indices);
    PetscCall(ISRestoreIndices(set, &indices));
  }
  *fingerprint = ocl_hash(*fingerprint, &count, sizeof count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

uint64_t KeyOfField(IS set, KSP solver) {
  const uint64_t of_set = ocl_hash(OCL_HASH_SEED, &((PetscObject)set)->id, sizeof(PetscObjectId));
  return ocl_hash(of_set, &((PetscObject)solver)->id, sizeof(PetscObjectId));
}
