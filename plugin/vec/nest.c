#include "plugin/vec/nest.h"

#include "plugin/petsc/attachment.h"
#include "plugin/petsc/symbols.h"
#include "plugin/residency/scope.h"

#include <petsc/private/vecimpl.h>

static PetscInt CountParts(Vec v, bool (*has_property)(Vec)) {
  const VecParts parts = VecPartsAt(&v);
  PetscInt count = 0;
  for (PetscInt i = 0; i < parts.count; i++) count += has_property(parts.vecs[i]);
  return count;
}

bool VecEveryPart(Vec v, bool (*has_property)(Vec)) {
  return CountParts(v, has_property) == VecPartsAt(&v).count;
}

bool VecSomePart(Vec v, bool (*has_property)(Vec)) {
  return CountParts(v, has_property) > 0;
}

static PetscErrorCode CopyParts(Vec nest, Vec flat, bool flattens) {
  const VecParts parts = VecPartsAt(&nest);
  Vec piece;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < parts.count; i++) {
    PetscCall(VecGetSubVector(flat, parts.sets[i], &piece));
    const PetscErrorCode outcome =
        flattens ? VecCopy(parts.vecs[i], piece) : VecCopy(piece, parts.vecs[i]);
    PetscCall(VecRestoreSubVector(flat, parts.sets[i], &piece));
    PetscCall(outcome);
  }
  if (!flattens) PetscCall(PetscObjectStateIncrease((PetscObject)nest));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecNestFlatten(Vec nest, Vec flat) {
  return CopyParts(nest, flat, true);
}

PetscErrorCode VecNestUnflatten(Vec flat, Vec nest) {
  return CopyParts(nest, flat, false);
}

// Enough for the rows and columns of two operators with four fields.
enum { REMEMBERED_COMPARISONS = 16 };

typedef struct {
  PetscObjectId other;
  uint64_t quiet_stretch;
  PetscBool are_equal;
} Comparison;

typedef struct {
  size_t made;
  Comparison latest[REMEMBERED_COMPARISONS];
} Comparisons;

// All ranks make the same comparisons in the same order, so they remember the same ones. PETSc
// raises no state when the program changes an index set, so an answer holds for one quiet stretch.
static PetscErrorCode AreEqual(IS own_set, IS other_set, PetscBool *are_equal) {
  static const char key[] = "petsc-opencl comparisons";
  const PetscObject own = (PetscObject)own_set, other = (PetscObject)other_set;
  Comparisons *record;
  PetscFunctionBegin;
  PetscCall(AttachmentGet(own, key, &record));
  if (!record) PetscCall(AttachmentCreate(own, key, sizeof *record, NULL, &record));
  for (size_t i = 0; i < PetscMin(record->made, REMEMBERED_COMPARISONS); i++) {
    const Comparison *known = &record->latest[i];
    *are_equal = known->are_equal;
    if (QuietStretch() && known->quiet_stretch == QuietStretch() && known->other == other->id)
      PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(ISEqual(other_set, own_set, are_equal));
  record->latest[record->made++ % REMEMBERED_COMPARISONS] =
      (Comparison){.other = other->id, .quiet_stretch = QuietStretch(), .are_equal = *are_equal};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static struct _VecOps stock;

// Stock raises the error if no part matches.
static PetscErrorCode VecGetSubVector_NestRemembering(Vec nest, IS set, Vec *part) {
  const VecParts parts = VecPartsAt(&nest);
  PetscBool matches = PETSC_FALSE;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < parts.count && !matches; i++) {
    PetscCall(AreEqual(parts.sets[i], set, &matches));
    *part = parts.vecs[i];
  }
  PetscCall(matches ? PetscObjectReference((PetscObject)*part)
                    : stock.getsubvector(nest, set, part));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicate_NestRemembering(Vec nest, Vec *copy) {
  PetscFunctionBegin;
  PetscCall(stock.duplicate(nest, copy));
  VecNestRememberComparisons(*copy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An operation that the program has set for itself stays.
void VecNestRememberComparisons(Vec v) {
  if (!VecIsNest(v) || !IsInPetsc((void *)v->ops->duplicate) ||
      !IsInPetsc((void *)v->ops->getsubvector))
    return;
  stock = *v->ops;
  v->ops->getsubvector = VecGetSubVector_NestRemembering;
  v->ops->duplicate = VecDuplicate_NestRemembering;
}
