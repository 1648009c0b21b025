#include "plugin/takeover/gather/nest.h"

#include "kernels/runtime/hash.h"
#include "plugin/petsc/attachment.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/sources.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/vec/create.h"
#include "plugin/vec/nest.h"

#include <petsc/private/isimpl.h>
#include <petsc/private/vecimpl.h>

// It stays with its index set, which a nest shares with its duplicates.
typedef struct {
  uint64_t made_for; // a hash of the set's state and of the whole Vec's ranges
  GatheredRows rows;
} Selection;

static PetscErrorCode SelectionRelease(Selection *selection) {
  return GatheredRowsDestroy(&selection->rows);
}
ATTACHMENT_DESTRUCTOR(DestroySelection, SelectionRelease)

// Every rank knows all the ranges, so the ranks agree on whether two hashes are equal.
static uint64_t HashRanges(uint64_t hash, PetscLayout layout) {
  return ocl_hash(hash, layout->range, ((size_t)layout->size + 1) * sizeof(PetscInt));
}

static PetscErrorCode GetSelection(IS set, Vec part, Vec whole, const GatheredRows **rows) {
  static const char key[] = "petsc-opencl gathered selection";
  const PetscObject object = (PetscObject)set;
  const uint64_t wanted =
      HashRanges(ocl_hash(OCL_HASH_SEED, &object->state, sizeof object->state), whole->map);
  Selection *self;
  PetscFunctionBegin;
  PetscCall(AttachmentGet(object, key, &self));
  if (!self || self->made_for != wanted) {
    PetscCall(AttachmentCreate(object, key, sizeof *self, DestroySelection, &self));
    PetscCall(
        GatheredSelectionCreate(ActiveGatheringOf(whole), set, part->map, whole->map, &self->rows));
    self->made_for = wanted;
  }
  *rows = &self->rows;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredNestFlatten(Vec nest, Vec flat) {
  const VecParts parts = VecPartsAt(&nest);
  const GatheredRows *selection = NULL;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < parts.count; i++) {
    PetscCall(GetSelection(parts.sets[i], parts.vecs[i], flat, &selection));
    PetscCall(GatheredRowsMultiply(selection, true, parts.vecs[i], i ? flat : NULL, flat));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredNestUnflatten(Vec flat, Vec nest) {
  const VecParts parts = VecPartsAt(&nest);
  const GatheredRows *selection = NULL;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < parts.count; i++) {
    PetscCall(GetSelection(parts.sets[i], parts.vecs[i], flat, &selection));
    PetscCall(GatheredRowsMultiply(selection, false, flat, NULL, parts.vecs[i]));
  }
  PetscCall(PetscObjectStateIncrease((PetscObject)nest));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  uint64_t made_for; // a hash of what gives them their shape
  Vec of[2];
} WorkVecs;

static PetscErrorCode WorkVecsRelease(WorkVecs *work) {
  PetscFunctionBegin;
  for (int i = 0; i < 2; i++) PetscCall(VecDestroy(&work->of[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyWorkVecs, WorkVecsRelease)

// The caller creates those that are NULL.
static PetscErrorCode FindWorkVecs(PetscObject owner, uint64_t wanted, WorkVecs **work) {
  static const char key[] = "petsc-opencl work vectors for nests";
  PetscFunctionBegin;
  PetscCall(AttachmentGet(owner, key, work));
  if (!*work || (*work)->made_for != wanted)
    PetscCall(AttachmentCreate(owner, key, sizeof **work, DestroyWorkVecs, work));
  (*work)->made_for = wanted;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateNest(MPI_Comm comm, PetscInt count, IS sets[], Vec *nest) {
  SCRATCH_ARRAY(Vec, parts);
  PetscErrorCode outcome = PETSC_SUCCESS;
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(count, &parts));
  for (PetscInt i = 0; !outcome && i < count; i++)
    outcome = VecCreateStandard(sets[i]->map, &parts[i]);
  if (!outcome) outcome = VecCreateNest(comm, count, sets, parts, nest);
  for (PetscInt i = 0; i < count; i++) PetscCall(VecDestroy(&parts[i]));
  PetscCall(outcome);
  VecNestRememberComparisons(*nest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatNestGetWorkVecs(Mat A, Vec *right, Vec *left) {
  const PetscObject object = (PetscObject)A;
  uint64_t wanted = OCL_HASH_SEED;
  SCRATCH_ARRAY(IS, sets);
  PetscInt rows, columns;
  WorkVecs *work;
  PetscFunctionBegin;
  PetscCall(MatNestGetSize(A, &rows, &columns));
  PetscCall(PetscMalloc1(rows + columns, &sets));
  PetscCall(MatNestGetISs(A, sets, sets + rows));
  for (PetscInt i = 0; i < rows + columns; i++)
    wanted = ocl_hash(wanted, &((PetscObject)sets[i])->id, sizeof(PetscObjectId));
  PetscCall(FindWorkVecs(object, wanted, &work));
  if (!work->of[0]) PetscCall(CreateNest(object->comm, columns, sets + rows, &work->of[0]));
  if (!work->of[1]) PetscCall(CreateNest(object->comm, rows, sets, &work->of[1]));
  *right = work->of[0];
  *left = work->of[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredNestGetFlatVecs(PetscObject owner, Vec nest, Vec *first, Vec *second) {
  WorkVecs *work;
  PetscFunctionBegin;
  PetscCall(FindWorkVecs(owner, HashRanges(OCL_HASH_SEED, nest->map), &work));
  for (int i = 0; i < 2; i++)
    if (!work->of[i]) PetscCall(VecCreateStandard(nest->map, &work->of[i]));
  *first = work->of[0];
  *second = work->of[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}
