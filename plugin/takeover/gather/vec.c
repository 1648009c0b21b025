#include "plugin/takeover/gather/vec.h"

#include "plugin/petsc/nest_internals.h"
#include "plugin/petsc/side_table.h"
#include "plugin/report/timeline.h"
#include "plugin/residency/work_vectors.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec_transfer.h"

typedef enum { ON_HOST = 1, ON_LEADER = 2 } Places;

typedef struct Record {
  Vec vec, twin;
  Gathering *gathering;
  Places valid;
  struct _VecOps own;
  struct Record *previous, *next;
} Record;

static SideTable records;
static Record *first_record;
static void (*install_arithmetic)(VecOps ops);

void GatheredVecsRegister(void (*install)(VecOps ops)) {
  install_arithmetic = install;
}

static Record *RecordOf(Vec v) {
  return v ? SideTableFind(&records, v) : NULL;
}

bool VecIsGathered(Vec v) {
  return RecordOf(v) != NULL;
}

bool VecCanBeGathered(Vec v) {
  return ActiveGatheringOf(v) && (VecIsGathered(v) || VecIsStandard(v));
}

static PetscErrorCode Release(Record *record) {
  PetscFunctionBegin;
  *record->vec->ops = record->own;
  *(record->previous ? &record->previous->next : &first_record) = record->next;
  if (record->next) record->next->previous = record->previous;
  PetscCall(SideTableRemove(&records, record->vec));
  const PetscErrorCode outcome = VecDestroy(&record->twin);
  PetscCall(PetscFree(record));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Even a reader outdates the twin, so that the ranks need not agree on who only reads.
static PetscErrorCode MoveToHost(Record *record) {
  PetscFunctionBegin;
  if (!(record->valid & ON_HOST))
    PetscCall(TwinVecExport(record->gathering, record->twin, record->vec));
  record->valid = ON_HOST;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForEachPart(Vec nest, PetscErrorCode (*action)(Vec)) {
  const VecParts parts = VecPartsAt(&nest);
  PetscFunctionBegin;
  for (PetscInt i = 0; i < parts.count; i++) PetscCall(action(parts.vecs[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecBringHome(Vec v) {
  Record *record = RecordOf(v);
  PetscFunctionBegin;
  if (VecIsNest(v)) PetscCall(ForEachPart(v, VecBringHome));
  if (record) PetscCall(MoveToHost(record));
  if (record) PetscCall(Release(record));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An operation that is not diverted is stock's, which asks for the array through these two.

static PetscErrorCode VecGetArray_Gathered(Vec v, PetscScalar *array[]) {
  *array = VecStockArray(v);
  return MoveToHost(RecordOf(v));
}

static PetscErrorCode VecGetArrayRead_Gathered(Vec v, const PetscScalar *array[]) {
  return VecGetArray_Gathered(v, (PetscScalar **)array);
}

static PetscErrorCode VecPlaceArray_Gathered(Vec v, const PetscScalar array[]) {
  const PetscErrorCode outcome = VecBringHome(v);
  return outcome ? outcome : v->ops->placearray(v, array);
}

static PetscErrorCode VecReplaceArray_Gathered(Vec v, const PetscScalar array[]) {
  const PetscErrorCode outcome = VecBringHome(v);
  return outcome ? outcome : v->ops->replacearray(v, array);
}

static PetscErrorCode VecResetArray_Gathered(Vec v) {
  const PetscErrorCode outcome = VecBringHome(v);
  return outcome ? outcome : v->ops->resetarray(v);
}

static PetscErrorCode VecDestroy_Gathered(Vec v) {
  const PetscErrorCode outcome = Release(RecordOf(v));
  return outcome ? outcome : v->ops->destroy(v);
}

// Stock gives the copies the model's operations, so it must see the model's own. The copies are
// gathered at once, as an operation of stock's on one of them would fetch all its other operands.
static PetscErrorCode Duplicate(Vec v, PetscInt count, Vec *copy, Vec *copies[]) {
  const struct _VecOps diverted = *v->ops;
  PetscFunctionBegin;
  *v->ops = RecordOf(v)->own;
  const PetscErrorCode outcome =
      copy ? v->ops->duplicate(v, copy) : v->ops->duplicatevecs(v, count, copies);
  *v->ops = diverted;
  PetscCall(outcome);
  for (PetscInt i = 0; i < count; i++) PetscCall(VecGather(copy ? *copy : (*copies)[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicate_Gathered(Vec v, Vec *copy) {
  return Duplicate(v, 1, copy, NULL);
}

static PetscErrorCode VecDuplicateVecs_Gathered(Vec v, PetscInt count, Vec *copies[]) {
  return Duplicate(v, count, NULL, copies);
}

static void InstallOperations(VecOps ops) {
  ops->getarray = VecGetArray_Gathered;
  ops->getarrayread = VecGetArrayRead_Gathered;
  ops->placearray = VecPlaceArray_Gathered;
  ops->replacearray = VecReplaceArray_Gathered;
  ops->resetarray = VecResetArray_Gathered;
  ops->destroy = VecDestroy_Gathered;
  ops->duplicate = VecDuplicate_Gathered;
  ops->duplicatevecs = VecDuplicateVecs_Gathered;
  install_arithmetic(ops);
}

PetscErrorCode VecGather(Vec v) {
  SCRATCH_ARRAY(Record, record);
  PetscFunctionBegin;
  if (VecIsNest(v)) PetscCall(ForEachPart(v, VecGather));
  if (!v || VecIsGathered(v) || !VecCanBeGathered(v)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(&record));
  *record = (Record){.vec = v,
                     .gathering = ActiveGatheringOf(v),
                     .valid = ON_HOST,
                     .own = *v->ops,
                     .next = first_record};
  PetscCall(SideTableAdd(&records, v, record));
  if (first_record) first_record->previous = record;
  first_record = record;
  record = NULL;
  InstallOperations(v->ops);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The list has those of other solvers too, which cost nothing, as their values never move.
PetscErrorCode VecGatherWorkVectors(void) {
  SCRATCH_ARRAY(Vec, vectors);
  PetscInt count = 0;
  PetscFunctionBegin;
  PetscCall(WorkVectorsList(&count, &vectors));
  for (PetscInt i = 0; i < count; i++) PetscCall(VecGather(vectors[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc leaves it to the type to raise the state in several operations.
PetscErrorCode VecGetTwin(Vec v, ocl_access access, Vec *twin) {
  PetscFunctionBegin;
  TimelineNoteDeviceOperation();
  PetscCall(VecGather(v));
  Record *record = RecordOf(v);
  PetscCheck(record, PETSC_COMM_SELF, PETSC_ERR_PLIB, "petsc-opencl: this Vec cannot be gathered");
  if (!record->twin) PetscCall(TwinVecCreate(&record->gathering->group, v->map, &record->twin));
  if (access & OCL_READ && !(record->valid & ON_LEADER)) {
    PetscCall(TwinVecImport(record->gathering, v, record->twin));
    record->valid |= ON_LEADER;
  }
  if (access & OCL_WRITE) {
    record->valid = ON_LEADER;
    PetscCall(PetscObjectStateIncrease((PetscObject)v));
    if (record->twin) PetscCall(PetscObjectStateIncrease((PetscObject)record->twin));
  }
  if (!record->twin) TimelineSetAheadOfLeader(true);
  *twin = record->twin;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecGatherZeros(Vec v) {
  PetscFunctionBegin;
  PetscCall(VecIsNest(v) ? ForEachPart(v, VecGatherZeros) : VecGather(v));
  Record *record = RecordOf(v);
  if (!record || record->valid & ON_LEADER) PetscFunctionReturn(PETSC_SUCCESS);
  if (!record->twin) PetscCall(TwinVecCreate(&record->gathering->group, v->map, &record->twin));
  if (record->twin) PetscCall(record->twin->ops->set(record->twin, 0));
  record->valid |= ON_LEADER;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredVecsRelease(const Gathering *gathering, bool has_failed) {
  PetscFunctionBegin;
  for (Record *record = first_record, *next; record; record = next) {
    next = record->next;
    if (record->gathering == gathering && (has_failed || record->valid & ON_HOST))
      PetscCall(Release(record));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredVecsFinalize(void) {
  PetscFunctionBegin;
  while (first_record) PetscCall(Release(first_record));
  PetscFunctionReturn(PETSC_SUCCESS);
}
