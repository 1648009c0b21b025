#include "plugin/residency/aliases.h"

#include "plugin/petsc/side_table.h"
#include "plugin/petsc/vec_internals.h"
#include "plugin/residency/work_vectors.h"

#include <petscmat.h>
#include <stdatomic.h>

// Vecs that nobody has looked at yet. When we hear of one, it has neither a type nor an array.
static SideTable new_vectors;

// Whether the array was placed or wrapped, the borrower may write it. But a placed array that was
// got to be read is taken at its word, or each right-hand side of a block solve would be outdated.
static PetscErrorCode AddAlias(PetscObject borrower, RangeUse use, const PetscScalar array[]) {
  const HostRange *lent = array ? HostRangeAt(array) : NULL;
  void *host;
  PetscFunctionBegin;
  if (!lent) PetscFunctionReturn(PETSC_SUCCESS);
  HostRange alias = *lent;
  alias.holder = borrower->id;
  alias.use = use;
  if (use == RANGE_WRAPPED) alias.access = OCL_READ_WRITE;
  if (alias.vector.array) {
    PetscCallOpenCL(ocl_host_open(alias.vector, alias.access, &host));
    alias.vector = ocl_vector_share(alias.vector, 0, alias.vector.length);
  }
  PetscCall(HostRangeAdd(&alias));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Holds(const HostRange *range, const PetscScalar array[]) {
  return range && (uintptr_t)array - (uintptr_t)range->begin < range->length * sizeof *array;
}

PetscErrorCode AliasEnd(PetscObject borrower, RangeUse use) {
  PetscFunctionBegin;
  if (!HostRangeOf(borrower->id, use)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AliasesFindNew());
  PetscCall(HostRangeEnd(borrower->id, use, NULL, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AliasBegin(PetscObject borrower, RangeUse use, const PetscScalar array[]) {
  PetscFunctionBegin;
  if (Holds(HostRangeOf(borrower->id, use), array)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AliasEnd(borrower, use));
  PetscCall(AddAlias(borrower, use, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock's operations of the MPI type, and of the sequential one.
static struct {
  PetscErrorCode (*place)(Vec, const PetscScalar[]);
  PetscErrorCode (*reset)(Vec);
} stock[2];

static PetscErrorCode VecPlaceArray_Watched(Vec v, const PetscScalar array[]) {
  PetscFunctionBegin;
  PetscCall(AliasesFindNew()); // while v still shows the array that it was made on
  PetscCall(stock[VecIsSequential(v)].place(v, array));
  PetscCall(AliasBegin((PetscObject)v, RANGE_PLACED, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An array that was placed before the Vec was watched has been taken for the one that it wraps.
static PetscErrorCode VecResetArray_Watched(Vec v) {
  const PetscObject object = (PetscObject)v;
  PetscFunctionBegin;
  PetscCall(stock[VecIsSequential(v)].reset(v));
  PetscCall(AliasEnd(object, RANGE_PLACED));
  if (!VecStockArray(v)) PetscCall(AliasEnd(object, RANGE_WRAPPED));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecWatchPlacing(Vec v) {
  if (!VecIsStandard(v)) return;
  const bool is_sequential = VecIsSequential(v);
  if (!stock[is_sequential].place) {
    stock[is_sequential].place = v->ops->placearray;
    stock[is_sequential].reset = v->ops->resetarray;
  }
  if (v->ops->placearray != stock[is_sequential].place) return;
  v->ops->placearray = VecPlaceArray_Watched;
  v->ops->resetarray = VecResetArray_Watched;
}

// A Vec that is watched already has told us of what was placed in it.
static PetscErrorCode ExamineNewVectors(void) {
  SCRATCH_ARRAY(void *, vectors);
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(SideTableTakeAll(&new_vectors, &count, &vectors));
  for (PetscInt i = 0; i < count; i++) {
    Vec v = vectors[i];
    if (!VecIsStandard(v) || HostRangeOf(((PetscObject)v)->id, RANGE_PLACED)) continue;
    VecWatchPlacing(v);
    PetscCall(AddAlias((PetscObject)v, RANGE_WRAPPED, VecStockArray(v)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Threads that assemble a matrix side by side may come here together, and one of them will do.
PetscErrorCode AliasesFindNew(void) {
  static atomic_flag is_busy = ATOMIC_FLAG_INIT;
  if (SideTableIsEmpty(&new_vectors) || atomic_flag_test_and_set(&is_busy)) return PETSC_SUCCESS;
  const PetscErrorCode outcome = ExamineNewVectors();
  atomic_flag_clear(&is_busy);
  return outcome;
}

static ObjectListener *other_listener;

static PetscErrorCode OnCreation(PetscObject object) {
  if (object->classid != VEC_CLASSID)
    return other_listener ? other_listener(object) : PETSC_SUCCESS;
  const PetscErrorCode outcome = SideTableAdd(&new_vectors, object, object);
  return outcome ? outcome : WorkVectorsNoteCreation(object);
}

static PetscErrorCode OnDestruction(PetscObject object) {
  PetscFunctionBegin;
  if (object->classid != VEC_CLASSID && object->classid != MAT_CLASSID)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SideTableRemove(&new_vectors, object));
  PetscCall(WorkVectorsNoteDestruction(object));
  PetscCall(AliasEnd(object, RANGE_WRAPPED));
  PetscCall(AliasEnd(object, RANGE_PLACED));
  PetscCall(HostRangesEndAll(object->id));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void AliasesStart(ObjectListener *on_other_creation) {
  other_listener = on_other_creation;
  ObjectWatchStart(OnCreation, OnDestruction);
}

PetscErrorCode AliasesStop(void) {
  PetscFunctionBegin;
  ObjectWatchStop();
  PetscCall(SideTableClear(&new_vectors));
  PetscCall(WorkVectorsFinalize());
  PetscFunctionReturn(PETSC_SUCCESS);
}
