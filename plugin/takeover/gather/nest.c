#include "plugin/takeover/gather/nest.h"

#include "kernels/runtime/hash.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/index_sets.h"
#include "plugin/residency/scope.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/sources.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/vec/create.h"
#include "plugin/vec/nest.h"

#include <petsc/private/isimpl.h>
#include <petsc/private/vecimpl.h>

// It stays with its index set, which a nest shares with its duplicates.
typedef struct {
  uint64_t made_for;      // a hash of the ranges of the part and of the whole Vec
  uint64_t fingerprint;   // of this rank's indices
  uint64_t quiet_stretch; // in which the ranks last compared that, or 0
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

// The program may have changed the indices on some ranks only. Asking takes a message, so it is
// done once in a quiet stretch.
static PetscErrorCode GetSelection(IS set, Vec part, Vec whole, const GatheredRows **rows) {
  static const char key[] = "petsc-opencl gathered selection";
  const Gathering *gathering = ActiveGatheringOf(whole);
  const uint64_t ranges = HashRanges(HashRanges(OCL_HASH_SEED, part->map), whole->map);
  uint64_t fingerprint = 0;
  Selection *self;
  PetscFunctionBegin;
  PetscCall(AttachmentGetOrCreate((PetscObject)set, key, sizeof *self, DestroySelection, &self));
  *rows = &self->rows;
  if (self->made_for == ranges && QuietStretch() && self->quiet_stretch == QuietStretch())
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISGetFingerprint(set, &fingerprint));
  bool is_current = self->made_for == ranges && self->fingerprint == fingerprint;
  PetscCall(GroupEveryRank(&gathering->group, &is_current));
  if (!is_current) {
    self->made_for = 0;
    PetscCall(GatheredSelectionCreate(gathering, set, part->map, whole->map, &self->rows));
  }
  self->made_for = ranges;
  self->fingerprint = fingerprint;
  self->quiet_stretch = QuietStretch();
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
    wanted = HashRanges(ocl_hash(wanted, &((PetscObject)sets[i])->id, sizeof(PetscObjectId)),
                        sets[i]->map);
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
